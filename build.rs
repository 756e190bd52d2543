//! Cargo cannot see a file that is new in a folder which `include_dir!` reads.

fn main() {
    for folder in ["console", "migrations"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
