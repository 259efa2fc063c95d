//! Generates Rust from `schema/` into `OUT_DIR`: the types of both eras and of every tool, the tool table, and an
//! index of the holidays.

#[path = "build/arguments.rs"]
mod arguments;
#[path = "build/files.rs"]
mod files;
#[path = "build/holidays.rs"]
mod holidays;
#[path = "build/table.rs"]
mod table;
#[path = "build/types.rs"]
mod types;

use std::{env, fs, path::Path};

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use serde_json::json;

fn main() {
    println!("cargo::rerun-if-changed=schema");
    // The slowest tests wait for a process, so more of them can run than there are cores. `--test-threads` overrides this.
    println!("cargo::rustc-env=RUST_TEST_THREADS=6");
    let index = files::Index::load();
    let definitions = |path: &str| files::read(path)["$defs"].take();

    let (common, results) = (definitions(&index.common), definitions(&index.results));
    let mut modules = vec![types::module("common", &common, None), types::module("results", &results, None)];
    for era in &index.eras {
        modules.push(types::module(&era.name, &definitions(&era.schema), Some(("common", &common))));
    }
    for tool in &index.tools {
        let file = files::read(&tool.schema);
        let own = json!({"Input": file["inputSchema"], "Output": file["outputSchema"]});
        modules.push(types::module(&tool.name, &own, Some(("results", &results))));
    }
    write("types.rs", quote!(#(#modules)*));
    write("table.rs", table::generate(&index, &results));
    write("holidays.rs", holidays::generate());
}

fn write(name: &str, code: TokenStream) {
    let file = syn::parse2(code).expect("the generated code parses");
    let path = Path::new(&env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join(name);
    fs::write(path, prettyplease::unparse(&file)).expect("OUT_DIR is writable");
}

fn option(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or(quote!(None), |value| quote!(Some(#value)))
}
