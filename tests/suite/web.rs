//! `fetch_url` and `web_search`, against servers that the test starts.

use axum::{
    Json, Router,
    extract::RawQuery,
    http::HeaderMap,
    response::{Html, Redirect},
    routing::get,
};
use paddock_tests::{
    assert_contains,
    cli::output,
    model::call,
    scene::{PRICE, Scene},
    serve,
};
use serde_json::{Value, json};

const PERMIT_ALL: &str = "permit (principal, action, resource);";

#[tokio::test]
async fn a_page_comes_as_markdown_and_every_redirect_meets_the_address_rules() {
    let unlisted = serve(Router::new().route("/", get(async || "private"))).await;
    let page = "<head><title>T</title></head><nav>Menu</nav><h1>안내</h1>\
                <script>x()</script><p>Use <code>pip</code>.</p>";
    let site = Router::new()
        .route("/page", get(async move || Html(page)))
        .route("/moved", get(async || Redirect::temporary("/page")))
        .route(
            "/inward",
            get(async move || Redirect::temporary(&format!("http://{unlisted}/"))),
        )
        .route(
            "/away",
            get(async || Redirect::temporary("http://127.0.0.3/")),
        )
        .route("/loop", get(async || Redirect::temporary("/loop")))
        .route("/deep", get(async || Html("<span>".repeat(5_000))))
        .route("/long", get(async || "가".repeat(12_005)));
    let site = serve(site).await;
    let fetch = |path: &str, offset: u32| {
        call(
            "fetch_url",
            json!({ "url": format!("http://{site}/{path}"), "offset": offset }),
        )
    };
    let pages = ["moved", "inward", "loop", "absent", "deep", "long"].map(|path| fetch(path, 0));
    let scene = Scene::new(pages.into_iter().chain([
        fetch("long", 12_000),
        call("fetch_url", json!({ "url": "file:///etc/passwd" })),
        fetch("away", 0),
    ]))
    .await;
    scene.configure(
        "openai-chat",
        &format!("{PRICE}\n[network]\nallow_private = ['{site}']"),
    );
    scene.finish(&scene.policy(PERMIT_ALL)).await;

    let results = scene.model.results();
    assert_eq!(results[0], "# 안내\n\nUse `pip`.");
    let causes = [
        "local or private address",
        "redirects too often",
        "404",
        "cannot be turned into text",
        "Go on with offset=12000",
    ];
    results[1..]
        .iter()
        .zip(causes)
        .for_each(|(result, cause)| assert_contains!(result, cause));
    assert_eq!(results[6], "가".repeat(5));
    assert_contains!(results[7], "must start with http");
    assert_contains!(results[8], "call fetch_url with http://127.0.0.3/");
}

#[tokio::test]
async fn each_search_service_gives_the_same_small_results() {
    let hit = |field: &str, heard: String| {
        json!([
            { "title": heard, "url": "https://example.org/", field: "word ".repeat(100) },
            { "title": "2nd" },
        ])
    };
    let key = |headers: &HeaderMap, name| headers[name].to_str().unwrap().to_owned();
    let searxng =
        async move |RawQuery(query)| Json(json!({ "results": hit("content", query.unwrap()) }));
    let tavily = async move |headers: HeaderMap, Json(body): Json<Value>| {
        Json(json!({
            "results": hit("content", format!("{} {body}", key(&headers, "authorization"))),
        }))
    };
    let brave = async move |headers: HeaderMap, RawQuery(query)| {
        Json(json!({
            "web": {
                "results": hit(
                    "description",
                    format!("{} {}", key(&headers, "x-subscription-token"), query.unwrap()),
                ),
            },
        }))
    };
    let server = serve(
        Router::new()
            .route("/search", get(searxng).post(tavily))
            .route("/res/v1/web/search", get(brave)),
    )
    .await;

    for (provider, heard) in [
        ("searxng", "q=a%26b&format=json"),
        ("brave", "k q=a%26b&count=1"),
        ("tavily", r#"Bearer k {"query":"a&b","max_results":1}"#),
    ] {
        let scene = Scene::new([call(
            "web_search",
            json!({ "query": "a&b", "max_results": 1 }),
        )])
        .await;
        scene.configure(
            "openai-chat",
            &format!(
                "{PRICE}\n[search]\nprovider = '{provider}'\n\
                 base_url = 'http://{server}/'\napi_key_env = 'KEY'"
            ),
        );
        output(
            scene
                .command(&["run", "--policy", &scene.policy(PERMIT_ALL), "task"])
                .env("KEY", "k"),
        )
        .await
        .expect(0);

        let snippet = "word ".repeat(48).trim_end().to_owned() + "…";
        let result = json!({
            "id": "r1",
            "rank": 1,
            "title": heard,
            "url": "https://example.org/",
            "snippet": snippet,
        });
        assert_eq!(
            scene.model.results(),
            [format!("{result}\n[Read one with fetch_url.]")]
        );
    }
}
