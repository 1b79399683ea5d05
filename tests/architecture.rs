//! Checks the architectural rules that the compiler does not enforce: the modules of a crate have
//! no import cycles, and the library crates are pure and compute the same results on every target.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use syn::visit::{self, Visit};
use syn::{Item, ItemMod, ItemUse, UseTree, Visibility};

const LIBRARY_CRATES: [&str; 4] = [
    "crates/motley-table",
    "crates/motley-cluster",
    "crates/motley-analysis",
    "crates/motley-report",
];

/// The standard library's modules for I/O, clocks and threads. `std::io` is allowed, because its
/// readers and writers are supplied by the caller.
const IMPURE_MODULES: [&str; 6] = ["env", "fs", "net", "process", "thread", "time"];

/// Float methods whose last bit can differ between targets. `libm` has portable equivalents.
const TARGET_DEPENDENT_METHODS: &str = "acos asin atan atan2 cbrt cos cosh exp exp2 exp_m1 hypot ln \
    ln_1p log log10 log2 mul_add powf powi reduce_add sin sin_cos sinh tan tanh";

/// The segments of a path, such as `["pipeline", "jobs"]`.
type PathSegments = Vec<String>;

/// The parsed files of one crate, keyed by module path. The crate root has the empty path.
type ModuleMap = BTreeMap<PathSegments, syn::File>;

fn get_repository_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn list_directory(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path())
}

/// Parses every Rust file under `directory`, which contains the children of the module `parent`.
fn parse_modules(directory: &Path, parent: &[String]) -> ModuleMap {
    let mut modules = ModuleMap::new();
    for path in list_directory(directory) {
        let mut module = parent.to_vec();
        match path.file_stem().unwrap().to_str().unwrap() {
            "lib" | "main" | "mod" => {}
            name => module.push(name.to_owned()),
        }
        if path.is_dir() {
            modules.extend(parse_modules(&path, &module));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            modules.insert(module, syn::parse_file(&fs::read_to_string(path).unwrap()).unwrap());
        }
    }
    modules
}

/// The qualified paths and the method calls in one file, excluding re-exports and unit tests.
#[derive(Default)]
struct FileReferences {
    paths: Vec<PathSegments>,
    methods: Vec<String>,
}

impl FileReferences {
    fn from_file(file: &syn::File) -> Self {
        let mut references = Self::default();
        references.visit_file(file);
        references
    }
}

impl Visit<'_> for FileReferences {
    fn visit_item_mod(&mut self, item: &ItemMod) {
        if item.ident != "tests" {
            visit::visit_item_mod(self, item);
        }
    }

    fn visit_item_use(&mut self, item: &ItemUse) {
        if matches!(item.vis, Visibility::Inherited) {
            self.paths.extend(flatten_use_tree(&item.tree));
        }
    }

    /// The path in `pub(in path)` is not an import.
    fn visit_visibility(&mut self, _: &Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.paths
                .push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        self.methods.push(call.method.to_string());
        visit::visit_expr_method_call(self, call);
    }

    /// `syn` does not parse the arguments of a macro, so they are searched as text.
    fn visit_macro(&mut self, invocation: &syn::Macro) {
        let text = invocation.tokens.to_string().replace(" :: ", "::");
        for word in text.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c)) {
            if word.contains("::") {
                self.paths.push(word.split("::").map(String::from).collect());
            }
        }
        let calls = text.split('.').skip(1).filter_map(|rest| rest.split_once('('));
        self.methods.extend(calls.map(|(method, _)| method.trim().to_owned()));
    }
}

fn flatten_use_tree(tree: &UseTree) -> Vec<PathSegments> {
    match tree {
        UseTree::Path(path) => flatten_use_tree(&path.tree)
            .into_iter()
            .map(|suffix| [vec![path.ident.to_string()], suffix].concat())
            .collect(),
        UseTree::Group(group) => group.items.iter().flat_map(flatten_use_tree).collect(),
        UseTree::Name(syn::UseName { ident }) | UseTree::Rename(syn::UseRename { ident, .. }) => {
            vec![vec![ident.to_string()]]
        }
        UseTree::Glob(_) => vec![Vec::new()],
    }
}

/// Returns the path of the `pub use` in `file` that re-exports `name`, if any.
fn find_reexport(file: &syn::File, name: &String) -> Option<PathSegments> {
    let trees = file.items.iter().filter_map(|item| match item {
        Item::Use(item) if !matches!(item.vis, Visibility::Inherited) => Some(&item.tree),
        _ => None,
    });
    trees.flat_map(flatten_use_tree).find(|path| path.len() > 1 && path.last() == Some(name))
}

/// Returns the module that defines `path` as written in `scope`, following re-exports. A path into
/// another crate resolves to `scope`.
fn resolve_path(modules: &ModuleMap, scope: &[String], path: &[String]) -> PathSegments {
    let Some((name, suffix)) = path.split_first() else { return scope.to_vec() };
    let child = [scope, &path[..1]].concat();
    match name.as_str() {
        "crate" => resolve_path(modules, &[], suffix),
        "self" => resolve_path(modules, scope, suffix),
        "super" => resolve_path(modules, &scope[..scope.len().saturating_sub(1)], suffix),
        _ if modules.contains_key(&child) => resolve_path(modules, &child, suffix),
        _ => match modules.get(scope).and_then(|file| find_reexport(file, name)) {
            Some(reexported_path) => resolve_path(modules, scope, &reexported_path),
            None => scope.to_vec(),
        },
    }
}

/// Returns the imports that are part of a cycle. The nodes of a cycle are the files and
/// subdirectories of one directory, including its `mod.rs`.
fn find_cyclic_imports(modules: &ModuleMap) -> Vec<String> {
    let mut edges = BTreeSet::new();
    for (source, file) in modules {
        for path in FileReferences::from_file(file).paths {
            let target = resolve_path(modules, source, &path);
            let depth = source.iter().zip(&target).take_while(|(a, b)| a == b).count() + 1;
            if target != *source {
                edges.insert([source, &target].map(|module| module.iter().take(depth).join("::")));
            }
        }
    }
    // An edge with no predecessor or no successor is in no cycle.
    while let Some(acyclic_edge) = edges.iter().find(|[source, target]| {
        !edges.iter().any(|edge| edge[1] == *source) || !edges.iter().any(|edge| edge[0] == *target)
    }) {
        edges.remove(&acyclic_edge.clone());
    }
    edges.iter().map(|[source, target]| format!("{source} imports {target}")).collect()
}

/// Returns each use of `IMPURE_MODULES` or `TARGET_DEPENDENT_METHODS`. The `plot` module may use
/// the latter, because it computes only screen coordinates.
fn find_impure_references(modules: &ModuleMap) -> Vec<String> {
    let mut violations = Vec::new();
    for (module, file) in modules {
        let FileReferences { paths, mut methods } = FileReferences::from_file(file);
        let module_name = module.join("::");
        for (prefix, name) in paths.iter().filter_map(|path| path.iter().next_tuple()) {
            if prefix == "std" && IMPURE_MODULES.contains(&name.as_str()) {
                violations.push(format!("{module_name} uses std::{name}"));
            } else if prefix == "f32" || prefix == "f64" {
                methods.push(name.clone());
            }
        }
        if module.first().is_none_or(|name| name != "plot") {
            methods.retain(|name| TARGET_DEPENDENT_METHODS.split(' ').contains(name.as_str()));
            violations.extend(methods.iter().map(|name| format!("{module_name} calls {name}")));
        }
    }
    violations
}

#[track_caller]
fn assert_no_violations(
    crate_directories: impl Iterator<Item = PathBuf>,
    find_violations: fn(&ModuleMap) -> Vec<String>,
) {
    let mut report = String::new();
    for directory in crate_directories {
        for violation in find_violations(&parse_modules(&directory.join("src"), &[])) {
            report += &format!("\n{}: {violation}", directory.display());
        }
    }
    assert!(report.is_empty(), "{report}");
}

/// Parses pairs of module path and source text.
fn parse_sources(sources: &[(&str, &str)]) -> ModuleMap {
    let parse_source = |(module, text): &(&str, &str)| {
        (module.split("::").map(String::from).collect(), syn::parse_file(text).unwrap())
    };
    sources.iter().map(parse_source).collect()
}

#[test]
fn crates_have_no_import_cycles() {
    let root = get_repository_root();
    let crates = list_directory(&root.join("crates")).filter(|path| path.is_dir());
    assert_no_violations(crates.chain([root.into(), root.join("xtask")]), find_cyclic_imports);
}

#[test]
fn library_crates_are_pure() {
    let crates = LIBRARY_CRATES.iter().map(|path| get_repository_root().join(path));
    assert_no_violations(crates, find_impure_references);
}

#[test]
fn cycle_check_detects_indirect_imports() {
    let find_cycles = |b_source| {
        find_cyclic_imports(&parse_sources(&[
            ("top", "pub use a::A; pub use b::B; pub struct Top(a::A);"),
            ("top::a", "use super::B;"),
            ("top::b", b_source),
        ]))
    };
    assert_eq!(find_cycles("pub struct B;"), [""; 0]);
    for b_source in ["pub struct B(crate::top::A);", "view! { <p>{super::a::render()}</p> }"] {
        assert_eq!(find_cycles(b_source), ["top::a imports top::b", "top::b imports top::a"]);
    }
    assert_eq!(find_cycles("use super::Top;").len(), 3);
}

#[test]
fn purity_check_reports_forbidden_references() {
    let source = "use std::{fmt, fs}; fn f() { x.ln().sqrt(); vec![x.powi(2)]; x.map(f64::exp); }";
    assert_eq!(
        find_impure_references(&parse_sources(&[("a", source), ("plot", source)])),
        ["a uses std::fs", "a calls ln", "a calls powi", "a calls exp", "plot uses std::fs"]
    );
}
