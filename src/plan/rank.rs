//! The lanes of a rank or an argsort.

use super::{Machine, Planned};
use crate::micro::parts::Walk;
use crate::micro::rank::most_counted;
use crate::target::HAS_SIMD;
use crate::view::Layout;
use crate::{Backend, Error, RankMethod, spec};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LanePlan {
    /// Below 2³², and within the scratch.
    pub len: usize,
    pub x_step: isize,
    pub out_step: isize,
}

impl LanePlan {
    /// Plans `lanes` over `out` and `x`, but for `axis`.
    #[inline(always)]
    pub fn new(
        x: &Layout,
        axis: usize,
        out: &Layout,
        scratch_len: usize,
        lanes: &mut Walk<2>,
    ) -> Planned<Self, Error> {
        spec::rank::check_lanes(x, axis, out, scratch_len)?;
        let (len, x_step) = x.axis(axis)?;
        if out.is_empty() {
            return Ok(None);
        }
        lanes.plan_across(axis, &[out.axes(), x.axes()]);
        Ok(Some(Self { len, x_step, out_step: out.stride(axis) }))
    }

    /// The backend that ranks these lanes by counting, if that is possible and pays.
    #[inline(always)]
    pub fn counting_backend(
        &self,
        backend: Backend,
        has_wide_keys: bool,
        method: RankMethod,
    ) -> Option<Backend> {
        let suits = !has_wide_keys
            && matches!(method, RankMethod::Average | RankMethod::Min | RankMethod::Max)
            && self.len <= most_counted(Machine::of::<u32>(backend).lanes());
        // The compiler's loops over a lane take four registers at a time.
        (HAS_SIMD && suits).then(|| Machine::of::<u32>(backend).for_width(self.len / 4).backend)
    }
}
