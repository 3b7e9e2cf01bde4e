//! Money is reserved before it is spent.

use paddock_core::{
    Money,
    event::{Ending, Pause},
    model::Usage,
};
use paddock_engine::{
    runs::{NewRun, Resume},
    settings::PriceDraft,
};
use paddock_models::prices::bundled;
use paddock_tests::{
    assert_contains,
    model::{APIS, Turn, bash, say},
    scene::{PRICE, Scene, done, ending},
};

fn usd(text: &str) -> Money {
    text.parse().unwrap()
}

#[tokio::test]
async fn cached_tokens_cost_the_same_in_every_wire_format() {
    for (usage, cost) in [
        (
            Usage {
                input: 1_000,
                cache_read: 9_000,
                cache_write: 0,
                output: 100,
            },
            "0.0072",
        ),
        (
            Usage {
                input: 1_000,
                cache_read: 0,
                cache_write: 2_000,
                output: 100,
            },
            "0.012",
        ),
    ] {
        for api in APIS {
            let scene = Scene::new([say("hello").using(usage)]).await;
            scene.configure(api, PRICE);
            let summary = scene
                .engine
                .log
                .run(&scene.finish("balanced").await)
                .await
                .unwrap();
            assert_eq!(
                (summary.cost_usd, summary.reserved_usd),
                (usd(cost), Money::ZERO),
                "{api}"
            );
        }
    }
}

#[tokio::test]
async fn the_cap_is_lowered_to_fit_then_the_run_pauses_and_can_go_on() {
    let scene = Scene::new([bash("echo 1").using(Usage {
        input: 1_000,
        output: 2_000,
        ..Usage::default()
    })])
    .await;
    let invocation = scene
        .engine
        .runs
        .start(NewRun {
            budget: Some(usd("0.05")),
            ..scene.new_run("autonomous")
        })
        .await
        .unwrap();
    let run = invocation.run.clone();
    let Ending::Paused {
        pause: Pause::Budget { needed_usd },
    } = ending(invocation).await
    else {
        panic!("no pause")
    };

    let cap = scene.model.last_request()["max_tokens"].as_u64().unwrap();
    let reserved = scene.events(&run, "budget_reserved").await[0]["amount_usd"]
        .as_f64()
        .unwrap();
    assert!(
        (1_500..3_333).contains(&cap) && (0.0499..=0.05).contains(&reserved),
        "{cap} {reserved}"
    );
    assert_eq!(
        (
            scene.model.requests().len(),
            scene.engine.log.run(&run).await.unwrap().cost_usd
        ),
        (1, usd("0.033"))
    );

    done(
        scene
            .engine
            .runs
            .resume(
                &run,
                Resume {
                    attachments: Vec::new(),
                    model: None,
                    budget: Some(needed_usd),
                    prompt: None,
                },
            )
            .await
            .unwrap(),
    )
    .await;
    assert_eq!(scene.model.results(), ["1\n[exit 0]"]);
}

#[tokio::test]
async fn an_unknown_price_is_asked_for_and_zero_is_an_answer() {
    let scene = Scene::new([]).await;
    scene.configure("openai-chat", "");
    let invocation = scene.start("balanced").await;
    let run = invocation.run.clone();
    assert_eq!(
        ending(invocation).await,
        Pause::UnknownPrice {
            model: "test".into()
        }
        .into()
    );
    assert_eq!(scene.model.requests().len(), 0);

    let free = PriceDraft {
        input: "0".into(),
        output: "0".into(),
        cache_read: String::new(),
        cache_write: String::new(),
    };
    scene.engine.settings.set_price("test", &free).unwrap();
    done(
        scene
            .engine
            .runs
            .resume(
                &run,
                Resume {
                    attachments: Vec::new(),
                    model: None,
                    budget: Some(Money::ZERO),
                    prompt: None,
                },
            )
            .await
            .unwrap(),
    )
    .await;
    assert_eq!(
        scene.engine.log.run(&run).await.unwrap().cost_usd,
        Money::ZERO
    );
}

#[tokio::test]
async fn the_day_budget_counts_every_run() {
    let scene = Scene::new([say("dear").using(Usage {
        input: 30_000,
        output: 0,
        ..Usage::default()
    })])
    .await;
    scene.configure("openai-chat", &format!("{PRICE}\n[budget]\nday_usd = 0.10"));
    scene.finish("balanced").await;

    assert_eq!(
        ending(scene.start("balanced").await).await,
        Pause::DayBudget {
            limit_usd: usd("0.10")
        }
        .into()
    );
    assert_eq!(
        scene.engine.views.overview().await.unwrap().spent_today_usd,
        usd("0.09")
    );
}

#[test]
fn the_bundled_table_knows_other_spellings_and_long_requests() {
    for name in [
        "claude-sonnet-4-6",
        "anthropic/claude-sonnet-4.6",
        "claude-sonnet-4-6-20260101",
    ] {
        assert_eq!(
            bundled(name).unwrap().price.cache_read,
            Some(usd("0.3")),
            "{name}"
        );
    }
    let tiered = bundled("gpt-5.5").unwrap();
    assert_eq!(
        [272_000, 272_001].map(|tokens| tiered.at(tokens).input),
        [usd("5"), usd("10")]
    );
    assert_eq!(bundled("claude-sonnet-4-6-turbo"), None);
}

#[test]
fn amounts_are_read_as_people_type_them() {
    for typed in ["1.5", "$1.50", "1,50", " 1.50 USD ", "1,5 $"] {
        assert_eq!(usd(typed).nanos(), 1_500_000_000, "{typed}");
    }
    assert_eq!(
        [usd("1,000.25"), usd("0,125")].map(Money::nanos),
        [1_000_250_000_000, 125_000_000]
    );
    for typed in [
        "",
        "-1",
        "1,000",
        "1.000,50",
        "NaN",
        "inf",
        "1e3",
        "€2",
        "99999999999",
    ] {
        assert!(typed.parse::<Money>().is_err(), "{typed}");
    }
}

#[test]
fn a_regional_profile_is_never_priced_below_its_bill() {
    let input = |model| bundled(model).unwrap().price.input;
    let models = [
        "us.anthropic.claude-sonnet-4-6",
        "global.anthropic.claude-sonnet-4-6",
        "eu.anthropic.claude-haiku-4-5-20251001-v1:0",
        "us.amazon.nova-pro-v1:0",
        "us-gov.anthropic.claude-sonnet-5",
        "gpt-5.5-2026-04-23",
    ];
    assert_eq!(
        models.map(input),
        ["3.3", "3", "1.1", "0.8", "2.4", "5"].map(usd)
    );
    assert_eq!(bundled("eu.amazon.nova-pro-v1:0"), None);
}

#[tokio::test]
async fn each_budget_warns_once_at_four_fifths_and_the_month_pauses() {
    let dear = |turn: Turn| {
        turn.using(Usage {
            input: 0,
            cache_write: 0,
            cache_read: 1,
            output: 28_000,
        })
    };
    let scene = Scene::new([
        dear(bash("echo 1")),
        dear(bash("echo 2")),
        bash("echo 3"),
        dear(bash("echo 4")),
    ])
    .await;
    scene.configure(
        "openai-chat",
        &format!("{PRICE}\n[budget]\nrun_usd = 10\nmonth_usd = 1"),
    );
    let invocation = scene.start("autonomous").await;
    let run = invocation.run.clone();

    assert_eq!(
        ending(invocation).await,
        Pause::MonthBudget {
            limit_usd: usd("1")
        }
        .into()
    );
    assert_eq!(
        scene.engine.log.run(&run).await.unwrap().warnings,
        ["80% of this month's budget of $1.00 is used."]
    );
    assert_contains!(
        scene.timeline(&run).await.split("echo 2").next().unwrap(),
        "Warning: 80%"
    );
}

/// Each call reserves $0.24, and the day has room for two.
#[tokio::test]
async fn runs_in_several_processes_never_reserve_more_than_the_day_has() {
    let scene = Scene::new(vec![Turn::Stall("thinking"); 2]).await;
    let model =
        "price = { input = 0, output = 240 }\nmax_output_tokens = 1000\n[budget]\nday_usd = 0.5";
    scene.configure("openai-chat", model);
    scene.use_virtual_shell();
    let processes: Vec<_> = (0..5).map(|_| scene.spawn_run("balanced")).collect();
    let runs = async || scene.engine.history.runs("", 9).await.unwrap();
    let holders = paddock_tests::eventually("five runs, two of them calling", async || {
        let (holders, others): (Vec<_>, Vec<_>) = runs()
            .await
            .into_iter()
            .partition(|run| run.reserved_usd > Money::ZERO);
        (holders.len() == 2 && others.len() == 3 && scene.model.requests().len() == 2)
            .then_some(holders)
    })
    .await;

    assert_eq!(
        scene.engine.views.overview().await.unwrap().spent_today_usd,
        usd("0.48")
    );

    // With the reservations lifted, the others get their turn.
    for holder in holders {
        scene.engine.runs.stop(&holder.id).await.unwrap();
    }
    let mut statuses =
        futures::future::join_all(processes.into_iter().map(|process| process.status())).await;
    statuses.sort();
    assert_eq!(statuses, [0, 0, 0, 130, 130]);
    assert!(scene.engine.views.overview().await.unwrap().spent_today_usd <= usd("0.5"));
}

#[tokio::test]
async fn the_output_cap_is_never_lowered_into_the_thinking_budget() {
    let scene = Scene::new([]).await;
    let model = "price = { input = 0, output = 100 }\n\
                 extra_body = { thinking = { type = 'enabled', budget_tokens = 2048 } }";
    scene.configure("anthropic", &format!("{model}\n[budget]\nrun_usd = 0.2"));
    scene.use_virtual_shell();
    assert_eq!(
        ending(scene.start("balanced").await).await,
        Pause::Budget {
            needed_usd: usd("0.3072")
        }
        .into()
    );
}
