//! Element-wise functions, and the loops that map or copy.

mod copy;
mod functions;
mod map;

pub use copy::{copy_panel, copy_run, copy_words, repeat_words};
pub use functions::{AddScaled, DivideBy, InverseSqrt};
pub use map::{Formula, Map, Panel, map_bursts, map_panel, map_run, map_scattered};
