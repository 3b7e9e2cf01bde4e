//! Money is reserved before it is spent.

use paddock_core::Money;
use paddock_core::event::{Ending, Pause};
use paddock_core::model::Usage;
use paddock_engine::{NewRun, PriceDraft, Resume};
use paddock_models::prices::bundled;
use paddock_tests::model::{bash, say};
use paddock_tests::scene::{PRICE, Scene, done, ending};

fn usd(text: &str) -> Money {
    text.parse().unwrap()
}

#[tokio::test]
async fn cached_tokens_cost_the_same_in_every_wire_format() {
    for (usage, cost) in [
        (Usage { input: 1_000, cache_read: 9_000, cache_write: 0, output: 100 }, "0.0072"),
        (Usage { input: 1_000, cache_read: 0, cache_write: 2_000, output: 100 }, "0.012"),
    ] {
        for api in ["openai-chat", "anthropic"] {
            let scene = Scene::new([say("hello").using(usage)]).await;
            scene.configure(api, PRICE);
            let summary = scene.engine.run(&scene.finish("balanced").await).await.unwrap();
            assert_eq!((summary.cost_usd, summary.reserved_usd), (usd(cost), Money::ZERO), "{api}");
        }
    }
}

#[tokio::test]
async fn the_cap_is_lowered_to_fit_then_the_run_pauses_and_can_go_on() {
    let scene = Scene::new([bash("echo 1").using(Usage { input: 1_000, output: 2_000, ..Usage::default() })]).await;
    let invocation =
        scene.engine.start(NewRun { budget: Some(usd("0.05")), ..scene.new_run("autonomous") }).await.unwrap();
    let run = invocation.run.clone();
    let Ending::Paused { pause: Pause::Budget { needed_usd } } = ending(invocation).await else { panic!("no pause") };

    let cap = scene.model.last_request()["max_tokens"].as_u64().unwrap();
    let reserved = scene.events(&run, "budget_reserved").await[0]["amount_usd"].as_f64().unwrap();
    assert!((2_000..3_333).contains(&cap) && (0.0499..=0.05).contains(&reserved), "{cap} {reserved}");
    assert_eq!((scene.model.requests().len(), scene.engine.run(&run).await.unwrap().cost_usd), (1, usd("0.033")));

    done(scene.engine.resume(&run, Resume { budget: Some(needed_usd), prompt: None }).await.unwrap()).await;
    assert_eq!(scene.model.results(), ["1\n[exit 0]"]);
}

#[tokio::test]
async fn an_unknown_price_is_asked_for_and_zero_is_an_answer() {
    let scene = Scene::new([]).await;
    scene.configure("openai-chat", "");
    let invocation = scene.start("balanced").await;
    let run = invocation.run.clone();
    assert_eq!(ending(invocation).await, Pause::UnknownPrice { model: "test".into() }.into());
    assert_eq!(scene.model.requests().len(), 0);

    let free =
        PriceDraft { input: "0".into(), output: "0".into(), cache_read: String::new(), cache_write: String::new() };
    scene.engine.set_price("test", &free).unwrap();
    done(scene.engine.resume(&run, Resume { budget: Some(Money::ZERO), prompt: None }).await.unwrap()).await;
    assert_eq!(scene.engine.run(&run).await.unwrap().cost_usd, Money::ZERO);
}

#[tokio::test]
async fn the_day_budget_counts_every_run() {
    let scene = Scene::new([say("dear").using(Usage { input: 30_000, output: 0, ..Usage::default() })]).await;
    scene.configure("openai-chat", &format!("{PRICE}\n[budget]\nday_usd = 0.10"));
    scene.finish("balanced").await;

    assert_eq!(ending(scene.start("balanced").await).await, Pause::DayBudget { limit_usd: usd("0.10") }.into());
    assert_eq!(scene.engine.overview().await.unwrap().spent_today_usd, usd("0.09"));
}

#[test]
fn the_bundled_table_knows_other_spellings_and_long_requests() {
    for name in ["claude-sonnet-4-6", "anthropic/claude-sonnet-4.6", "claude-sonnet-4-6-20260101"] {
        assert_eq!(bundled(name).unwrap().price.cache_read, Some(usd("0.3")), "{name}");
    }
    let tiered = bundled("gpt-5.5").unwrap();
    assert_eq!([272_000, 272_001].map(|tokens| tiered.at(tokens).input), [usd("5"), usd("10")]);
    assert_eq!(bundled("claude-sonnet-4-6-turbo"), None);
}

#[test]
fn amounts_are_read_as_people_type_them() {
    for typed in ["1.5", "$1.50", "1,50", " 1.50 USD ", "1,5 $"] {
        assert_eq!(usd(typed).nanos(), 1_500_000_000, "{typed}");
    }
    assert_eq!([usd("1,000.25"), usd("0,125")].map(Money::nanos), [1_000_250_000_000, 125_000_000]);
    for typed in ["", "-1", "1,000", "1.000,50", "NaN", "inf", "1e3", "€2", "99999999999"] {
        assert!(typed.parse::<Money>().is_err(), "{typed}");
    }
}
