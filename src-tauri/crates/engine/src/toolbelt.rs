//! The built-in tools, and the list of all actions.

use crate::Engine;
use paddock_core::Result;
use paddock_core::hooks::Plugin;
use paddock_core::network::{AddressRules, NETWORK_CONNECT};
use paddock_core::tool::{Tool, ToolSpec};
use paddock_plugins::{Offloading, Skills};
use paddock_sandbox::network::Addresses;
use paddock_tools::InstallPackages;
use paddock_tools::web::{FetchUrl, SearchProvider, WebSearch};
use std::sync::Arc;

pub(crate) fn toolbelt(
    addresses: Arc<dyn AddressRules>,
    search: Option<WebSearch>,
) -> Vec<Arc<dyn Tool>> {
    let mut tools = paddock_tools::in_sandbox();
    tools.push(Arc::new(FetchUrl(addresses)));
    tools.extend(search.map(|search| Arc::new(search) as Arc<dyn Tool>));
    tools
}

/// Paddock's own tools, to be looked at and not run.
pub(crate) fn every_tool() -> Vec<Arc<dyn Tool>> {
    let search = WebSearch {
        provider: SearchProvider::Searxng,
        base_url: None,
        key: None,
    };
    let mut tools = toolbelt(
        Arc::new(Addresses::of_this_computer(Vec::new())),
        Some(search),
    );
    tools.push(Arc::new(InstallPackages(None)));
    tools
}

impl Engine {
    /// Every action that a rule can be about, whether or not it is set up.
    pub(crate) fn tool_specs(&self) -> Vec<ToolSpec> {
        [
            self.built_in_specs().unwrap_or_default(),
            self.outside_specs(),
        ]
        .concat()
    }

    pub(crate) fn built_in_specs(&self) -> Result<Vec<ToolSpec>> {
        let of_plugins = [
            Offloading::new(&Default::default(), Default::default())?.tools(),
            vec![Skills::new(Vec::new(), false)?.tool()],
            self.registry.tools(),
        ];
        let tools = every_tool();
        let properties =
            serde_json::json!({ "host": { "type": "string" }, "port": { "type": "integer" } });
        let schema = serde_json::json!({ "type": "object", "properties": properties, "required": ["host", "port"] });
        let connect = ToolSpec {
            name: NETWORK_CONNECT.into(),
            description: String::new(),
            schema,
        };
        Ok(tools
            .into_iter()
            .chain(of_plugins.concat())
            .map(|tool| tool.spec())
            .chain([connect])
            .collect())
    }
}
