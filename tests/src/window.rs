//! Driving the real window through WebKit's WebDriver, and the real notification service through
//! dunstctl.

use crate::{PATIENCE, binary, eventually, free_port, repository, scene::Scene, shell};
use fantoccini::{Client, ClientBuilder, Locator, elements::Element};
use hyper_util::client::legacy::connect::HttpConnector;

use serde_json::{Value, json};
use std::{path::Path, process::Stdio, time::Instant};
use tokio::{
    process::{Child, Command},
    sync::{Mutex, MutexGuard},
};

/// There is one screen and one notification service, so window tests take turns.
pub async fn desktop() -> MutexGuard<'static, ()> {
    static DESKTOP: Mutex<()> = Mutex::const_new(());
    let turn = DESKTOP.lock().await;
    host("dunstctl close-all");
    turn
}

fn host(script: &str) -> String {
    shell(Path::new("/"), script)
}

pub fn press_notification(label: &str) {
    host(&format!("press-notification '{label}'"));
}

/// Waits until these, in alphabetical order, are the only buttons on the notifications that are
/// showing.
pub async fn until_buttons(wanted: &[&str]) {
    let menu = Path::new(&std::env::var("DESKTOP_SCRATCH").unwrap()).join("menu");
    let _ = std::fs::remove_file(&menu);
    let label = |line: &str| Some(line.strip_prefix('#')?.split_once(" (")?.0.to_owned());
    eventually(&format!("the buttons {wanted:?}"), async || {
        let mut labels: Vec<_> = std::fs::read_to_string(&menu)
            .unwrap_or_default()
            .lines()
            .filter_map(label)
            .collect();
        labels.sort();
        (labels == wanted).then_some(()).or_else(|| {
            host("press-notification --list");
            None
        })
    })
    .await;
}

/// Calls a method of the tray icon as a desktop would, and returns the reply.
fn ask_tray(call: &str) -> String {
    host(&format!(
        "for name in $(dbus-send --session --print-reply --dest=org.freedesktop.DBus / \
               org.freedesktop.DBus.ListNames | grep -o 'org.kde.StatusNotifierItem-[-0-9]*'); do
           dbus-send --session --print-reply --dest=$name /StatusNotifierItem {call} 2>/dev/null \
               || true
         done"
    ))
}

pub fn click_tray() {
    ask_tray("org.kde.StatusNotifierItem.Activate int32:0 int32:0");
}

pub async fn until_tray_count(count: usize) {
    let wanted = if count == 0 {
        "Nothing is waiting".into()
    } else {
        format!("{count} waiting for you")
    };
    eventually(&format!("{wanted:?} in the tray"), async || {
        let tooltip = ask_tray(
            "org.freedesktop.DBus.Properties.Get string:org.kde.StatusNotifierItem string:ToolTip",
        );
        tooltip
            .contains(&format!("string {wanted:?}"))
            .then_some(())
    })
    .await;
}

fn visible_window() -> Option<u32> {
    host("xdotool search --onlyvisible --name '^Paddock$' || true")
        .lines()
        .next()?
        .parse()
        .ok()
}

pub async fn until_visible(wanted: bool) {
    eventually("the window to appear or go", async || {
        (visible_window().is_some() == wanted).then_some(())
    })
    .await;
}

/// Does what a window manager does when its close button is pressed.
pub fn close_window() {
    use x11rb::protocol::xproto::{ClientMessageEvent, ConnectionExt, EventMask};
    let (window, (display, _)) = (visible_window().unwrap(), x11rb::connect(None).unwrap());
    let atom = |name: &str| {
        display
            .intern_atom(false, name.as_bytes())
            .unwrap()
            .reply()
            .unwrap()
            .atom
    };
    let event = ClientMessageEvent::new(
        32,
        window,
        atom("WM_PROTOCOLS"),
        [atom("WM_DELETE_WINDOW"), 0, 0, 0, 0],
    );
    display
        .send_event(false, window, EventMask::NO_EVENT, event)
        .unwrap()
        .check()
        .unwrap();
}

/// Dropping it kills the app, as a crash would.
pub struct Window {
    pub client: Client,
    /// When the driver was asked to start the program.
    pub launched: Instant,
    driver: Child,
}

impl Drop for Window {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.capture(&format!(
                "failed-{}",
                std::thread::current().name().unwrap_or_default()
            ));
        }
        #[cfg(unix)]
        if let Some(group) = self
            .driver
            .id()
            .and_then(|id| rustix::process::Pid::from_raw(id as i32))
        {
            let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
        }
    }
}

impl Window {
    pub async fn open(scene: &Scene) -> Self {
        Self::open_with(scene, &[]).await
    }

    pub async fn open_with(scene: &Scene, environment: &[(&str, &str)]) -> Self {
        Self::of_program(scene, &binary("paddock-desktop"), environment).await
    }

    pub async fn of_program(scene: &Scene, program: &Path, environment: &[(&str, &str)]) -> Self {
        let port = free_port();
        let mut command = Command::new("WebKitWebDriver");
        command
            .arg(format!("--port={port}"))
            .env("TAURI_WEBVIEW_AUTOMATION", "true")
            .env("PADDOCK_HOME", &scene.home);
        command
            .current_dir(scene.root.path())
            .env("XDG_DATA_HOME", scene.root.path().join("xdg"))
            // Settings looks into the agents' settings, and those of this computer's user are not
            // ours.
            .envs(
                ["CLAUDE_CONFIG_DIR", "CODEX_HOME"]
                    .map(|name| (name, scene.root.path().join(name))),
            )
            .envs(environment.iter().copied());
        #[cfg(unix)]
        command.process_group(0);
        let driver = command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        eventually("WebDriver", async || {
            tokio::net::TcpStream::connect(("127.0.0.1", port))
                .await
                .ok()
        })
        .await;
        let options = json!({ "webkitgtk:browserOptions": { "binary": program } });
        let mut builder = ClientBuilder::new(HttpConnector::new());
        let launched = Instant::now();
        let client = builder
            .capabilities(options.as_object().unwrap().clone())
            .connect(&format!("http://127.0.0.1:{port}"))
            .await;
        Self {
            client: client.unwrap(),
            launched,
            driver,
        }
    }

    pub fn process_group(&self) -> u32 {
        self.driver.id().unwrap()
    }

    pub async fn find(&self, xpath: &str) -> Element {
        let wait = self
            .client
            .wait()
            .at_most(PATIENCE)
            .every(std::time::Duration::from_millis(40));
        wait.for_element(Locator::XPath(xpath))
            .await
            .unwrap_or_else(|error| panic!("{xpath}: {error}"))
    }

    /// Presses the enabled button, link or tab whose text starts with `label`.
    pub async fn press(&self, label: &str) {
        let control = "self::button or self::a or self::summary \
                       or self::label or @role='tab' or @role='radio'";
        self.click(&format!(
            "//*[{control}][not(@disabled)][starts-with(normalize-space(), {label:?})]"
        ))
        .await;
    }

    /// Aims and clicks in one go.
    /// WebDriver does so in two, and misses when a live page moves in between.
    pub async fn click(&self, xpath: &str) {
        let click = "const target = document.evaluate(arguments[0], document, \
                         null, XPathResult.FIRST_ORDERED_NODE_TYPE).singleNodeValue;
                     target?.scrollIntoView({ block: 'nearest' });
                     const box = target?.getBoundingClientRect();
                     const hit = box && \
                         document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
                     if (!target?.contains(hit)) return false;
                     for (const type of \
                         ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click']) {
                       hit.dispatchEvent(new MouseEvent(type, { bubbles: true, cancelable: true }));
                       if (type === 'mousedown') target.focus();
                     }
                     return true;";
        eventually(xpath, async || {
            (self.script(click, vec![json!(xpath)]).await == true).then_some(())
        })
        .await;
    }

    pub async fn field(&self, label: &str) -> Element {
        let named =
            format!("@aria-label={label:?} or @id=//label[normalize-space()={label:?}]/@for");
        self.find(&format!(
            "//*[self::input or self::textarea or self::select][{named}]"
        ))
        .await
    }

    pub async fn fill(&self, label: &str, text: &str) {
        let field = self.field(label).await;
        // Typed as one piece, as an input method does, because WebDriver has keys only for the X
        // keyboard's letters.
        let fill = "const [field, text] = arguments; field.focus(); field.select();
                    document.execCommand(text ? 'insertText' : 'delete', false, text)";
        self.script(fill, vec![json!(field), json!(text)]).await;
    }

    pub async fn choose(&self, label: &str, option: &str) {
        let choose = "const [list, text] = arguments;
                      list.value = [...list.options].find((option) => option.text === text).value;
                      list.dispatchEvent(new Event('change', { bubbles: true }))";
        self.script(choose, vec![json!(self.field(label).await), json!(option)])
            .await;
    }

    /// Pastes over everything in the policy editor.
    pub async fn write_policy(&self, text: &str) {
        let editor = self.find("//*[@aria-label='Policy text']").await;
        let paste = "const [editor, text] = arguments, clipboardData = new DataTransfer();
                     editor.focus();
                     editor.dispatchEvent(new KeyboardEvent('keydown', \
                         { key: 'a', ctrlKey: true, bubbles: true }));
                     clipboardData.setData('text/plain', text);
                     editor.dispatchEvent(new ClipboardEvent('paste', \
                         { clipboardData, bubbles: true }));";
        self.script(paste, vec![json!(editor), json!(text)]).await;
    }

    pub async fn value(&self, label: &str) -> String {
        self.field(label)
            .await
            .prop("value")
            .await
            .unwrap()
            .unwrap()
    }

    /// Presses keys wherever the focus is.
    pub async fn type_keys(&self, keys: &str) {
        self.client
            .active_element()
            .await
            .unwrap()
            .send_keys(keys)
            .await
            .unwrap();
    }

    pub async fn script(&self, script: &str, arguments: Vec<Value>) -> Value {
        self.client.execute(script, arguments).await.unwrap()
    }

    pub async fn text(&self) -> String {
        self.script("return document.body.innerText", Vec::new())
            .await
            .as_str()
            .unwrap()
            .into()
    }

    pub async fn sees(&self, text: &str) {
        eventually(&format!("the window to show {text:?}"), async || {
            self.text().await.contains(text).then_some(())
        })
        .await;
    }

    pub async fn no_longer_sees(&self, text: &str) {
        eventually(&format!("{text:?} to go"), async || {
            (!self.text().await.contains(text)).then_some(())
        })
        .await;
    }

    pub async fn start_run(&self, scene: &Scene, task: &str) {
        self.press("New run").await;
        self.fill("Folder", scene.folder.to_str().unwrap()).await;
        self.fill("Task", task).await;
        self.press("Start run").await;
    }

    /// Lets the page paint what it has.
    pub async fn frames(&self) {
        let painted = "let frames = 6; \
                       const next = () => (frames-- ? requestAnimationFrame(next) \
                       : arguments[0]()); next()";
        self.client
            .execute_async(painted, Vec::new())
            .await
            .unwrap();
    }

    /// Kept in `screenshots` beside the binaries, for people to look at.
    pub async fn screenshot(&self, name: &str) {
        self.frames().await;
        self.capture(name);
    }

    fn capture(&self, name: &str) {
        let folder = binary("paddock-desktop").with_file_name("screenshots");
        let _ = std::fs::create_dir_all(&folder);
        let file = folder.join(format!("{}.png", name.replace(':', "-")));
        let _ = std::process::Command::new("import")
            .args(["-window", "root"])
            .arg(file)
            .current_dir(repository())
            .status();
    }
}
