fn main() {
    // The examples are embedded, and a new one must be too.
    println!("cargo::rerun-if-changed=../../examples");
}
