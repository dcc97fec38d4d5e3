//! Typed indices.

/// Declares a typed index into one of a program's tables.
macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) u32);

        impl $name {
            /// The position in its table; ids are dense.
            pub fn index(self) -> usize {
                self.0 as usize
            }

            /// Appends `item` to `table` and gives its id.
            pub(crate) fn push<T>(table: &mut Vec<T>, item: T) -> Self {
                table.push(item);
                Self(table.len() as u32 - 1)
            }
        }
    };
}
pub(crate) use id;
