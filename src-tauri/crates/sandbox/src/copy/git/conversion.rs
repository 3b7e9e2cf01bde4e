//! A file as `git add` would store it: line ends, encoding and mode.

use crate::copy::tree::{Content, Kind};
use gix::{ObjectId, worktree::stack::state::attributes::Source};
use std::{error::Error, io::Read, path::Path};

pub(super) type Failure = Box<dyn Error + Send + Sync>;

/// Goes by the attributes of one tree.
pub(super) struct Conversion<'a> {
    git: &'a gix::Repository,
    index: gix::index::File,
    attributes: gix::AttributeStack<'a>,
    pipeline: gix::filter::Pipeline<'a>,
}

impl<'a> Conversion<'a> {
    pub fn new(git: &'a gix::Repository, tree: ObjectId) -> Result<Self, Failure> {
        let index = git.index_from_tree(&tree)?;
        let attributes = || git.attributes_only(&index, Source::IdMapping);
        Ok(Self {
            git,
            pipeline: gix::filter::Pipeline::new(git, attributes()?.detach())?,
            attributes: attributes()?,
            index,
        })
    }

    /// `stored` is the file that git has at this path.
    pub fn stored_form(
        &mut self,
        path: &str,
        file: &Option<Content>,
        stored: &Option<Content>,
    ) -> Result<Option<Content>, Failure> {
        let Some(file) = file else {
            return Ok(None);
        };
        if file.is_link() {
            return Ok(Some(file.clone()));
        }
        if let Some(filter) = self.filter_program(path)? {
            let why = format!(
                "it goes through git's filter \"{filter}\", whose program Paddock does not run"
            );
            return Err(why.into());
        }
        let mut bytes = Vec::new();
        let mut converted =
            self.pipeline
                .convert_to_git(file.bytes.as_slice(), Path::new(path), &self.index)?;
        converted.read_to_end(&mut bytes)?;
        let mut kind = file.kind;
        if self.git.config_snapshot().boolean("core.fileMode") == Some(false) {
            kind = stored
                .as_ref()
                .filter(|stored| !stored.is_link())
                .map_or(Kind::File, |stored| stored.kind);
        }
        Ok(Some(Content {
            kind,
            mode: None,
            bytes,
        }))
    }

    /// The name of the filter that would run a program on the file, such as LFS.
    fn filter_program(&mut self, path: &str) -> Result<Option<String>, Failure> {
        let mut found = self.attributes.selected_attribute_matches(["filter"]);
        self.attributes
            .at_entry(path, None)?
            .matching_attributes(&mut found);
        let name = found
            .iter_selected()
            .find_map(|each| each.assignment.state.as_bstr().map(ToString::to_string));
        let settings = self.git.config_snapshot();
        let is_set_up = |name: &String| {
            ["clean", "process", "required"].iter().any(|key| {
                settings
                    .string(format!("filter.{name}.{key}").as_str())
                    .is_some()
            })
        };
        Ok(name.filter(is_set_up))
    }
}
