//! Walking Bash's syntax tree.

use super::{
    Part, parse,
    programs::{self, Inner},
    variables,
    words::{Argument, Expansion, is_plain_arithmetic, made_of},
};
use brush_parser::{
    SourceSpan,
    ast::{
        self, AssignmentName, AssignmentValue, Command, CommandPrefixOrSuffixItem as Item,
        CompoundCommand, CompoundList, ExtendedTestExpr, IoRedirect,
    },
};
use paddock_core::policy::Span;
use std::collections::HashSet;

// What lies past these bounds is opaque.
const MAX_SCRIPT_DEPTH: usize = 6;
const MAX_WRAPPERS: usize = 12;
const MAX_PARTS: usize = 500;

pub(super) fn parts_of(line: &str, whole: Span) -> Vec<Part> {
    let place = Place {
        span: whole,
        exact: true,
    };
    let mut walker = Walker::default();
    walker.script(line, place);
    if walker.parts.len() > MAX_PARTS {
        walker.parts.truncate(MAX_PARTS);
        walker.parts.push(Part::opaque(whole));
    }
    walker.parts
}

/// Where the script that is being walked lies in the line.
#[derive(Clone, Copy, Default)]
struct Place {
    span: Span,
    /// False if quoting stands between the two, so that only the whole can be marked.
    exact: bool,
}

#[derive(Default)]
struct Walker {
    parts: Vec<Part>,
    /// Functions that are certain to be defined by now. Their bodies have been judged.
    functions: HashSet<String>,
    place: Place,
    depth: usize,
}

/// What the words and redirects of one command add up to.
#[derive(Default)]
struct Facts {
    writes: bool,
    opaque: bool,
    /// A variable is set for it that could make a reading program do more.
    altered: bool,
    /// Its standard input is redirected.
    has_input: bool,
    span: Option<Span>,
}

impl Facts {
    fn cover(&mut self, span: Span) {
        let own = self.span.get_or_insert(span);
        own.from = own.from.min(span.from);
        own.to = own.to.max(span.to);
    }
}

impl Walker {
    fn script(&mut self, text: &str, place: Place) {
        let parsed = if self.depth < MAX_SCRIPT_DEPTH {
            parse::script(text)
        } else {
            None
        };
        if parsed.is_none() || continues_within_word(text) {
            self.parts.push(Part::opaque(place.span));
        }
        let Some(program) = parsed else { return };
        let outer_place = std::mem::replace(&mut self.place, place);
        let outer_functions = self.functions.clone();
        self.depth += 1;
        let items = program.complete_commands.iter().flat_map(|list| &list.0);
        for ast::CompoundListItem(chain, separator) in items {
            self.chain(chain);
            if let [Command::Function(function)] = chain.first.seq.as_slice()
                && matches!(separator, ast::SeparatorOperator::Sequence)
                && variables::is_name(&function.fname.value)
            {
                self.functions.insert(function.fname.value.clone());
            }
        }
        self.depth -= 1;
        self.functions = outer_functions;
        self.place = outer_place;
    }

    fn span(&self, location: Option<&SourceSpan>) -> Span {
        let Span { from, to } = self.place.span;
        match location {
            Some(at) if self.place.exact => Span {
                from: (from + at.start.index).min(to),
                to: (from + at.end.index).min(to),
            },
            _ => self.place.span,
        }
    }

    fn list(&mut self, list: &CompoundList) {
        for item in &list.0 {
            self.chain(&item.0);
        }
    }

    fn chain(&mut self, chain: &ast::AndOrList) {
        for (_, pipeline) in chain {
            for (position, command) in pipeline.seq.iter().enumerate() {
                let first = self.parts.len();
                self.command(command);
                if position > 0 {
                    self.unsettle(first);
                }
            }
        }
    }

    fn unsettle(&mut self, first: usize) {
        for part in self.parts.iter_mut().skip(first) {
            part.settled = false;
        }
    }

    fn command(&mut self, command: &Command) {
        let first = self.parts.len();
        let mut facts = Facts::default();
        let redirects = match command {
            Command::Simple(simple) => return self.simple(simple),
            Command::Compound(compound, redirects) => {
                self.compound(compound, &mut facts);
                redirects
            }
            Command::Function(function) => {
                self.compound(&function.body.0, &mut facts);
                &function.body.1
            }
            Command::ExtendedTest(test, redirects) => {
                self.test(&test.expr, &mut facts);
                redirects
            }
        };
        let inside = first..self.parts.len();
        for redirect in redirects.iter().flat_map(|list| &list.0) {
            self.redirect(redirect, &mut facts);
        }
        if facts.has_input {
            self.unsettle(first);
        }
        if facts.writes && !inside.is_empty() {
            for part in self.parts.get_mut(inside).into_iter().flatten() {
                part.writes = true;
                part.read_only = false;
            }
            facts.writes = false;
        }
        self.without_program(&facts);
    }

    fn without_program(&mut self, facts: &Facts) {
        if facts.writes || facts.opaque {
            self.parts.push(Part {
                writes: facts.writes,
                opaque: facts.opaque,
                span: facts.span.unwrap_or(self.place.span),
                ..Part::default()
            });
        }
    }

    fn compound(&mut self, compound: &CompoundCommand, facts: &mut Facts) {
        match compound {
            CompoundCommand::BraceGroup(group) => self.list(&group.list),
            CompoundCommand::Subshell(subshell) => self.list(&subshell.list),
            CompoundCommand::Arithmetic(command) => {
                facts.opaque |= !is_plain_arithmetic(&command.expr.value);
                facts.cover(self.span(Some(&command.loc)));
            }
            CompoundCommand::ArithmeticForClause(clause) => {
                facts.opaque = true;
                facts.cover(self.span(Some(&clause.loc)));
                self.list(&clause.body.list);
            }
            CompoundCommand::ForClause(clause) => {
                facts.opaque |= variables::steers(&clause.variable_name);
                for value in clause.values.iter().flatten() {
                    self.word(value, facts);
                }
                self.list(&clause.body.list);
            }
            CompoundCommand::CaseClause(clause) => {
                self.word(&clause.value, facts);
                for case in &clause.cases {
                    for pattern in &case.patterns {
                        self.word(pattern, facts);
                    }
                    if let Some(list) = &case.cmd {
                        self.list(list);
                    }
                }
            }
            CompoundCommand::IfClause(clause) => {
                self.list(&clause.condition);
                self.list(&clause.then);
                for branch in clause.elses.iter().flatten() {
                    if let Some(condition) = &branch.condition {
                        self.list(condition);
                    }
                    self.list(&branch.body);
                }
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                self.list(&clause.0);
                self.list(&clause.1.list);
            }
            CompoundCommand::Coprocess(coprocess) => {
                facts.opaque |= coprocess.name.is_some();
                self.command(&coprocess.body);
            }
        }
    }

    fn test(&mut self, test: &ExtendedTestExpr, facts: &mut Facts) {
        use ast::{BinaryPredicate as Binary, UnaryPredicate as Unary};
        match test {
            ExtendedTestExpr::And(left, right) | ExtendedTestExpr::Or(left, right) => {
                self.test(left, facts);
                self.test(right, facts);
            }
            ExtendedTestExpr::Not(inner) | ExtendedTestExpr::Parenthesized(inner) => {
                self.test(inner, facts)
            }
            ExtendedTestExpr::UnaryTest(predicate, operand) => {
                self.word(operand, facts);
                let names_variable = matches!(
                    predicate,
                    Unary::ShellVariableIsSetAndAssigned | Unary::ShellVariableIsSetAndNameRef
                );
                facts.opaque |= names_variable && !variables::is_name(&operand.value);
            }
            ExtendedTestExpr::BinaryTest(predicate, left, right) => {
                let arithmetic = matches!(
                    predicate,
                    Binary::ArithmeticEqualTo
                        | Binary::ArithmeticNotEqualTo
                        | Binary::ArithmeticLessThan
                        | Binary::ArithmeticLessThanOrEqualTo
                        | Binary::ArithmeticGreaterThan
                        | Binary::ArithmeticGreaterThanOrEqualTo
                );
                for operand in [left, right] {
                    self.word(operand, facts);
                    facts.opaque |=
                        arithmetic && operand.value != "$?" && !is_plain_arithmetic(&operand.value);
                }
            }
        }
    }

    fn simple(&mut self, command: &ast::SimpleCommand) {
        let mut facts = Facts::default();
        let mut words = Vec::new();
        for item in command.prefix.iter().flat_map(|prefix| &prefix.0) {
            match item {
                Item::AssignmentWord(assignment, written) => {
                    self.assignment(assignment, written, &mut facts)
                }
                other => words.extend(self.item(other, &mut facts)),
            }
        }
        if let Some(name) = &command.word_or_name {
            words.push(self.word(name, &mut facts));
        }
        for item in command.suffix.iter().flat_map(|suffix| &suffix.0) {
            words.extend(self.item(item, &mut facts));
        }
        let name = words.first().and_then(Argument::literal);
        let is_function = name.is_some_and(|name| self.functions.contains(name));
        if words.is_empty() || (is_function && !facts.altered) {
            return self.without_program(&facts);
        }
        let first = self.parts.len();
        self.run(&words, &facts, 0);
        if facts.has_input || facts.altered {
            self.unsettle(first);
        }
    }

    /// Adds the part for a program, and those for what it runs in turn.
    fn run(&mut self, words: &[Argument], facts: &Facts, wrappers: usize) {
        let (mut part, mut inner) = programs::describe(words);
        part.span = facts.span.unwrap_or(self.place.span);
        part.opaque |= facts.opaque || wrappers >= MAX_WRAPPERS;
        part.read_only &= !part.opaque;
        let first = self.parts.len();
        self.parts.push(part);
        if wrappers >= MAX_WRAPPERS {
            inner.clear();
        }
        for inner in inner {
            match inner {
                Inner::Command { words, altered } => {
                    let mut own = Facts {
                        altered,
                        opaque: facts.opaque,
                        ..Facts::default()
                    };
                    for word in &words {
                        own.cover(word.span);
                    }
                    self.run(&words, &own, wrappers + 1);
                }
                Inner::Script(Argument { text, span, .. }) => {
                    let functions = std::mem::take(&mut self.functions);
                    self.script(&text, Place { span, exact: false });
                    self.functions = functions;
                }
            }
        }
        for part in self.parts.iter_mut().skip(first) {
            part.writes |= facts.writes;
            part.read_only &= !(facts.writes || facts.altered);
        }
    }

    fn item(&mut self, item: &Item, facts: &mut Facts) -> Option<Argument> {
        match item {
            Item::Word(word) | Item::AssignmentWord(_, word) => Some(self.word(word, facts)),
            Item::IoRedirect(redirect) => {
                self.redirect(redirect, facts);
                None
            }
            Item::ProcessSubstitution(_, subshell) => {
                self.list(&subshell.list);
                Some(Argument::unknown(self.span(Some(&subshell.loc)), false))
            }
        }
    }

    fn assignment(&mut self, assignment: &ast::Assignment, written: &ast::Word, facts: &mut Facts) {
        let AssignmentName::VariableName(name) = &assignment.name else {
            facts.opaque = true;
            self.word(written, facts);
            return;
        };
        facts.opaque |= variables::steers(name);
        if let AssignmentValue::Array(elements) = &assignment.value {
            facts.opaque |= written.value.contains('[');
            for (_, element) in elements {
                self.word(element, facts);
            }
        } else {
            facts.altered |= !variables::is_harmless(name);
            self.word(written, facts);
        }
    }

    fn redirect(&mut self, redirect: &IoRedirect, facts: &mut Facts) {
        use ast::{
            IoFileRedirectKind::{DuplicateInput, DuplicateOutput, Read},
            IoFileRedirectTarget::{Duplicate, Fd, Filename, ProcessSubstitution},
        };
        let is_discard = |target: &Argument| target.literal() == Some("/dev/null");
        match redirect {
            IoRedirect::File(_, kind, target) => {
                facts.has_input |= matches!(kind, Read);
                let target = match target {
                    Fd(_) => return,
                    ProcessSubstitution(_, subshell) => return self.list(&subshell.list),
                    Filename(word) | Duplicate(word) => self.word(word, facts),
                };
                let is_descriptor = |text: &str| made_of(text, "0123456789-");
                match kind {
                    _ if is_discard(&target) => {}
                    Read | DuplicateInput => {}
                    DuplicateOutput if target.literal().is_some_and(is_descriptor) => {}
                    // Bash expands the target of `>&` a second time.
                    DuplicateOutput => {
                        facts.opaque = true;
                        facts.writes = true;
                    }
                    _ => facts.writes = true,
                }
            }
            IoRedirect::OutputAndError(word, _) => {
                facts.writes |= !is_discard(&self.word(word, facts))
            }
            IoRedirect::HereString(_, word) => {
                facts.has_input = true;
                self.word(word, facts);
            }
            IoRedirect::HereDocument(_, document) => {
                facts.has_input = true;
                if document.requires_expansion {
                    let span = self.span(document.doc.loc.as_ref());
                    self.expand(&document.doc.value, span, true, facts);
                }
            }
        }
    }

    fn word(&mut self, word: &ast::Word, facts: &mut Facts) -> Argument {
        let span = self.span(word.loc.as_ref());
        facts.cover(span);
        let text = &word.value;
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-+=/.,:%".contains(c);
        if !text.is_empty() && text.chars().all(is_plain) {
            return Argument::plain(text, span);
        }
        self.expand(text, span, false, facts)
    }

    /// Adds the parts for the commands that a word substitutes.
    fn expand(
        &mut self,
        written: &str,
        span: Span,
        here_document: bool,
        facts: &mut Facts,
    ) -> Argument {
        let expansion = Expansion::of(written, here_document);
        facts.opaque |= expansion.opaque;
        let exact =
            self.place.exact && written.chars().count() == span.to.saturating_sub(span.from);
        for (script, offset) in expansion.scripts {
            let mut place = Place { span, exact };
            if exact {
                place.span.from += written.get(..offset).unwrap_or_default().chars().count();
                place.span.to = span.to.min(place.span.from + script.chars().count());
            }
            self.script(&script, place);
        }
        Argument {
            span,
            ..expansion.argument
        }
    }
}

/// Bash joins continued lines first, even in the middle of `$(` or a here-document's end mark.
fn continues_within_word(text: &str) -> bool {
    let mut continued = text.rsplit("\\\n").skip(1);
    continued.any(|line| !line.ends_with([' ', '\t', '|', '&']))
}
