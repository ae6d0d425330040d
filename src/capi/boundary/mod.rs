//! What turns C's arguments into Rust's, and errors into statuses.

#[macro_use]
mod argument;
mod bytes;
mod claims;
mod enums;
#[macro_use]
mod export;
mod grids;
mod handle;
mod rows;
mod status;
mod view;

pub use {
    argument::*, bytes::*, claims::*, enums::*, grids::*, handle::*, rows::*, status::*, view::*,
};
