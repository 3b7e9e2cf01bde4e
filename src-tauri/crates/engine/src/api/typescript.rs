//! Writing the commands, and every type that they use, as TypeScript.

use paddock_sandbox::{kind::Kind, kinds};
use serde_json::json;
use std::{
    any::TypeId,
    collections::{BTreeMap, HashSet},
};
use ts_rs::{Config, TS, TypeVisitor};

#[derive(Default)]
pub(super) struct Declarations {
    commands: String,
    by_name: BTreeMap<String, String>,
    visited: HashSet<TypeId>,
}

fn config() -> Config {
    Config::new().with_large_int("number")
}

impl Declarations {
    /// Also declares the type.
    pub fn name<T: TS + 'static>(&mut self) -> String {
        self.visit::<T>();
        T::name(&config())
    }

    pub fn add_command(
        &mut self,
        docs: &[&str],
        name: &str,
        fields: &[(&str, String)],
        result: &str,
    ) {
        if !docs.is_empty() {
            self.commands += &format!("  /**{} */\n", docs.concat());
        }
        let fields: Vec<_> = fields
            .iter()
            .map(|(name, kind)| format!("{name}: {kind}"))
            .collect();
        let params = if fields.is_empty() {
            "Record<string, never>".into()
        } else {
            format!("{{ {} }}", fields.join("; "))
        };
        self.commands += &format!("  {name}: {{ params: {params}; result: {result} }};\n");
    }

    pub fn into_file(mut self) -> String {
        self.visit::<Kind>();
        let types: String = self.by_name.into_values().collect();
        format!(
            "// Generated from the Rust types by `scripts/types`. Do not edit.\n\n\
             /** A code in these docs, such as `busy`, is that of a refusal. */\n\
             export type Commands = {{\n{}}};\n{types}\n\
             export const SANDBOX_KINDS: SandboxKind[] = {:#};\n",
            self.commands,
            json!(kinds::ALL)
        )
    }
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if !self.visited.insert(TypeId::of::<T>()) {
            return;
        }
        // Only a type with a name of its own has somewhere to be exported to.
        if T::output_path().is_some() {
            let docs = T::docs().unwrap_or_default();
            let declaration = format!("\n{docs}export {}\n", T::decl(&config()));
            self.by_name.insert(T::ident(&config()), declaration);
        }
        T::visit_dependencies(self);
        T::visit_generics(self);
    }
}
