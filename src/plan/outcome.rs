//! What a plan gives, if not loops.

use crate::Error;

/// `None` if there is nothing to write. A call that cannot be planned is an error, so no driver can
/// return `Ok` and leave an output unwritten.
pub type Planned<P, E = ShapeMismatch> = Result<Option<P>, E>;

/// The views lack what the loops rely on. The rules of `spec` refuse such a call first, and name the
/// cause, so this carries nothing and costs no flash.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ShapeMismatch;

impl From<ShapeMismatch> for Error {
    #[inline(always)]
    fn from(_: ShapeMismatch) -> Self {
        Self::SizeOverflow
    }
}

#[inline(always)]
pub fn require(holds: bool) -> Result<(), ShapeMismatch> {
    if holds { Ok(()) } else { Err(ShapeMismatch) }
}
