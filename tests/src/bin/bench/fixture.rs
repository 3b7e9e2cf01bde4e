//! Writes the data folder that `stored_data` opens. `PADDOCK_BINARY` names another version's command line to write it with.

use paddock_tests::model::{ScriptedModel, bash, call, read, say};
use paddock_tests::scene::PRICE;
use paddock_tests::{IMAGE, binary, repository, shell};
use std::path::Path;

/// The same wherever it is made, since runs store their folder.
const ROOT: &str = "/tmp/paddock-fixture";

async fn write_runs(paddock: &str) {
    let script = [
        read(".env").signed("c2ln"),
        call(
            "write_file",
            serde_json::json!({ "path": "greeting", "content": "안녕\n" }),
        ),
        bash("pytest a"),
        bash("rm greeting"),
        bash("echo done"),
        say("Done."),
        bash("echo yes > answered"),
    ];
    let model = ScriptedModel::start(script).await;
    let config = format!(
        "# Mine\n[sandbox]\nimage = '{IMAGE}'\n[models.test]\napi = 'anthropic'\nbase_url = '{}'\nmodel = 'scripted'\n{PRICE}\n",
        model.url
    );
    std::fs::write(format!("{ROOT}/home/config.toml"), config).unwrap();
    let script = format!(
        r#"export PADDOCK_HOME={ROOT}/home USER=user; cd project; paddock() {{ '{paddock}' "$@"; }}
        printf 'y\nn not that\n' | paddock run --on-ask prompt 'Greet in Korean'
        '{paddock}' run --on-ask wait 'Wait for me' & until [[ $(paddock approvals --json) != '[]' ]]; do :; done; kill -9 $!; wait
        paddock runs --json > ../runs.json
        for run in $(paddock runs | cut -d' ' -f1 | tac); do paddock show --json $run; done > ../events.jsonl"#
    );
    tokio::task::spawn_blocking(move || shell(Path::new(ROOT), &script))
        .await
        .unwrap();
}

/// Only the window saves grants, so this one is put in by hand.
async fn write_grant() {
    use sqlx::{ConnectOptions, Connection, Executor};
    let mut database = sqlx::sqlite::SqliteConnectOptions::new()
        .filename(format!("{ROOT}/home/paddock.db"))
        .connect()
        .await
        .unwrap();
    let insert = r#"INSERT INTO grants (id, title, text, scope, run, workspace, created_at, created_by)
        SELECT 'grant', 'pytest', 'permit (principal, action == Action::"sandbox_bash", resource) when { context.command.program == "pytest" };',
            'everywhere', id, '', created_at, 'user' FROM runs LIMIT 1; PRAGMA wal_checkpoint(TRUNCATE)"#;
    database.execute(insert).await.unwrap();
    database.close().await.unwrap();
}

pub async fn write(name: &str) {
    shell(
        Path::new("/"),
        &format!("mkdir {ROOT} {ROOT}/home {ROOT}/project; echo hello > {ROOT}/project/greeting"),
    );
    write_runs(
        &std::env::var("PADDOCK_BINARY")
            .unwrap_or_else(|_| binary("paddock").display().to_string()),
    )
    .await;
    write_grant().await;
    let archive = repository().join(format!("tests/fixtures/{name}.tar.gz"));
    shell(
        Path::new(ROOT),
        &format!(
            "rm -r project home/logs home/runs/*/copy/home; tar czf '{}' --numeric-owner *; rm -r {ROOT}",
            archive.display()
        ),
    );
}
