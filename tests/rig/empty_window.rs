//! A Tauri window with nothing in it, which the benchmarks hold Paddock's start against.

fn main() -> tauri::Result<()> {
    let mut context = tauri::generate_context!();
    for window in &mut context.config_mut().app.windows {
        window.visible = true;
        window.url =
            tauri::WebviewUrl::External("about:blank".parse().map_err(tauri::Error::InvalidUrl)?);
    }
    tauri::Builder::default().run(context)
}
