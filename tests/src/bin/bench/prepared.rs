//! Starting a run in a folder whose set-up installs 100 packages.

use crate::rounds;
use paddock_tests::scene::Scene;
use std::time::Duration;

/// 10,000 files and 100 MB in all.
const MAKE_WHEELS: &str = r#"mkdir wheels; python3 - <<'END'
import zipfile
for n in range(100):
    info = f"p{n}-1.0.dist-info"
    with zipfile.ZipFile(f"wheels/p{n}-1.0-py3-none-any.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        for m in range(100):
            wheel.writestr(f"p{n}/m{m}.py", "a_value = 'fills the module up'\n" * 300)
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: p{n}\nVersion: 1.0\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")
END"#;

pub async fn start() {
    let scene = Scene::new([]).await;
    scene.shell(MAKE_WHEELS);
    let folder = scene.folder.display();
    scene.add_config(&format!(
        "[folders.\"{folder}\"]\nsetup = 'pip install --no-index wheels/*'"
    ));
    let until_first_request = async || {
        let run = scene.finish("contained").await;
        let events = scene.engine.log.events(&run, 0).await.unwrap();
        let is_request =
            |event: &&paddock_core::event::Event| <&str>::from(&event.kind) == "before_model_call";
        Duration::from_millis(
            events
                .iter()
                .find(is_request)
                .unwrap()
                .at
                .millis_since(events[0].at),
        )
    };
    println!("the first run: {:.2?}", until_first_request().await);
    println!("a later run: {:?}", rounds(until_first_request).await);
}
