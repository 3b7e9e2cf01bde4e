//! Prints the TypeScript types of the window's commands.

fn main() {
    print!("{}", paddock_engine::api::typescript());
}
