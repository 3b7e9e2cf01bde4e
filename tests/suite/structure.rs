//! The shape of the source: what may import what, and how wide a line may be.

use paddock_tests::repository;
use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};
use syn::{Item, UseTree, visit::Visit};

/// A module or an item, from its crate's root.
type Name = Vec<String>;

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).into_iter();
    let paths = entries.map(|entry| entry.unwrap().into_path());
    paths
        .filter(|path| path.extension() == Some("rs".as_ref()))
        .collect()
}

/// Every path that a file spells out, but for those of its tests.
#[derive(Default)]
struct Paths(Vec<Name>);

impl Paths {
    fn add_tree(&mut self, start: &[String], tree: &UseTree) {
        let with = |word: &syn::Ident| [start, &[word.to_string()]].concat();
        match tree {
            UseTree::Path(path) => self.add_tree(&with(&path.ident), &path.tree),
            UseTree::Name(name) => self.0.push(with(&name.ident)),
            UseTree::Rename(rename) => self.0.push(with(&rename.ident)),
            UseTree::Glob(_) => self.0.push(start.into()),
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.add_tree(start, tree);
                }
            }
        }
    }
}

impl Visit<'_> for Paths {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Use(import) => self.add_tree(&[], &import.tree),
            Item::Mod(module) if module.ident == "tests" => {}
            item => syn::visit::visit_item(self, item),
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.0.push(
            path.segments
                .iter()
                .map(|part| part.ident.to_string())
                .collect(),
        );
        syn::visit::visit_path(self, path);
    }
}

struct Crate {
    source: PathBuf,
    /// What each module names, where that is in this crate.
    modules: BTreeMap<Name, Vec<Name>>,
}

impl Crate {
    fn read(name: &str) -> Self {
        let source = repository().join("src-tauri/crates").join(name).join("src");
        let mut spelt = BTreeMap::new();
        for file in rust_files(&source) {
            let inside = file.strip_prefix(&source).unwrap().with_extension("");
            let words = inside.iter().map(|word| word.to_str().unwrap().to_owned());
            let module: Name = words
                .filter(|word| word != "mod" && word != "lib")
                .collect();
            let mut paths = Paths::default();
            paths.visit_file(&syn::parse_file(&std::fs::read_to_string(file).unwrap()).unwrap());
            if module.last().is_none_or(|last| last != "tests") {
                spelt.insert(module, paths.0);
            }
        }
        let from_root = |module: &Name, path: &Name| {
            let ups = path.iter().take_while(|word| *word == "super").count();
            let name = [&module[..module.len() - ups], &path[ups..]].concat();
            let is_child = ups == 0 && path.len() > 1 && spelt.contains_key(&name[..=module.len()]);
            match path[0].as_str() {
                "crate" => Some(path[1..].to_vec()),
                _ => (ups > 0 || is_child).then_some(name),
            }
        };
        let modules = spelt.iter().map(|(module, paths)| {
            let names = paths.iter().filter_map(|path| from_root(module, path));
            (module.clone(), names.collect())
        });
        Self {
            modules: modules.collect(),
            source,
        }
    }

    /// The module that defines an item, also when it is reached through a parent's import.
    fn home_of(&self, name: &[String]) -> Name {
        let is_module = |length: &usize| self.modules.contains_key(&name[..*length]);
        let length = (0..=name.len()).rfind(is_module).unwrap();
        let (module, rest) = name.split_at(length);
        let imported = self.modules[module]
            .iter()
            .find(|import| import.last() == rest.first() && import.len() != length + 1);
        imported.map_or_else(|| module.into(), |import| self.home_of(import))
    }

    /// From one module to another of the same folder, which stands for all that is below it.
    fn arrows(&self) -> BTreeSet<(Name, Name)> {
        let mut arrows = BTreeSet::new();
        for (module, names) in &self.modules {
            for home in names.iter().map(|name| self.home_of(name)) {
                if let Some(fork) = module.iter().zip(&home).position(|(a, b)| a != b) {
                    arrows.insert((module[..=fork].into(), home[..=fork].into()));
                }
            }
        }
        arrows
    }

    /// The number of the paragraph of `lib.rs` that declares a module.
    fn layer_of(&self, module: &str) -> usize {
        let root = std::fs::read_to_string(self.source.join("lib.rs")).unwrap();
        let declares = |paragraph: &str| paragraph.contains(&format!("mod {module};"));
        root.split("\n\n").position(declares).unwrap()
    }
}

/// What is left when every arrow that leads to a dead end has been taken away.
fn circles(mut arrows: BTreeSet<(Name, Name)>) -> BTreeSet<(Name, Name)> {
    loop {
        let before = arrows.clone();
        arrows.retain(|(_, to)| before.iter().any(|(from, _)| from == to));
        if arrows.len() == before.len() {
            return arrows;
        }
    }
}

#[test]
fn core_and_engine_import_in_no_circle_and_only_from_earlier_layers() {
    for name in ["core", "engine"] {
        let source = Crate::read(name);
        let arrows = source.arrows();
        assert!(arrows.len() > 50, "the imports of {name} were not found");
        for (from, to) in arrows.iter().filter(|(from, _)| from.len() == 1) {
            assert!(
                source.layer_of(&to[0]) <= source.layer_of(&from[0]),
                "{name}: {from:?} uses {to:?}"
            );
        }
        assert_eq!(circles(arrows.clone()), BTreeSet::new(), "{name}");

        let (from, to) = arrows.first().unwrap().clone();
        let turned = arrows.into_iter().chain([(to, from)]).collect();
        assert!(!circles(turned).is_empty(), "a circle would go unnoticed");
    }
}

#[test]
fn only_the_commands_know_the_engine() {
    for (module, names) in Crate::read("engine").modules {
        let knows = names.iter().any(|name| *name == ["Engine"]);
        assert_eq!(knows, module == ["api"], "{module:?}");
    }
}

#[test]
fn only_the_gate_clears_a_call() {
    struct Literals(usize);
    impl Visit<'_> for Literals {
        fn visit_expr_struct(&mut self, literal: &syn::ExprStruct) {
            self.0 += usize::from(literal.path.segments.last().unwrap().ident == "Cleared");
            syn::visit::visit_expr_struct(self, literal);
        }
    }
    // Its fields are private to the crate, so no other could.
    for file in rust_files(&repository().join("src-tauri/crates/core")) {
        let mut literals = Literals(0);
        literals.visit_file(&syn::parse_file(&std::fs::read_to_string(&file).unwrap()).unwrap());
        assert_eq!(
            literals.0,
            usize::from(file.ends_with("gate/call.rs")),
            "{file:?}"
        );
    }
}

/// rustfmt leaves comments, literals and macros as they are.
#[test]
fn no_line_is_wider_than_100_columns() {
    let mut wide = Vec::new();
    for folder in ["src-tauri", "tests"] {
        for file in rust_files(&repository().join(folder)) {
            for (number, line) in (1..).zip(std::fs::read_to_string(&file).unwrap().lines()) {
                if line.chars().count() > 100 {
                    wide.push(format!("{}:{number}", file.display()));
                }
            }
        }
    }
    assert_eq!(wide, [""; 0]);
}
