//! Ranks, sorted orders and rank correlations.
//!
//! Every element type is sorted as *entries*: 64-bit words with an order-preserving key above the
//! element's index. No two entries are equal, so any sort of them is stable, and after the first
//! step nothing depends on the type:
//!
//! ```text
//! entries = [(high 32 bits of key(x[i]), i) for i in the lane]      lane
//! sort(entries)                                                     sort
//! if keys have 64 bits:
//!     sort each run of equal high halves by the low halves          lane
//! for each run of equal keys:
//!     out[its indices] = the rank that the method gives that run    ties
//! ```
//!
//! The sort is chosen by the length, the registers and the scratch that is to spare:
//!
//! | Entries | Needs | Sort |
//! |---|---|---|
//! | 64 to 4,096 | SIMD, and a spare lane | `network` by the top bits of the keys, then one of the others for what that leaves |
//! | 5 to 16 for each lane of a register | SIMD | `counting` |
//! | From 64 | A spare lane and two histograms | `radix` |
//! | Any | Nothing | `quick`, which takes O(n log n) at worst |
//!
//! On a host, a long lane that is already in order, or in the opposite one, is not sorted again.
//! A short lane's average, least or greatest rank needs no order at all, and `direct` counts it. So does
//! `histogram` on a host, for a long lane whose keys differ in few bits.

mod counting;
mod direct;
mod entry;
mod histogram;
mod lane;
mod network;
mod quick;
mod radix;
mod sort;
mod spearman;
mod ties;

pub use direct::{Counts, most_counted, write_counted};
pub use histogram::write_by_histogram;
pub use lane::{Order, known_order, sort_lane};
pub use quick::sort as sort_in_place;
pub use radix::spare_len;
pub use spearman::{Pair, correlate_channels};
pub use ties::write_ranks;
