//! Ranks.

use super::boundary::{Detail, In, Out, flag, kl_nan_rank, kl_rank_method, optional, peek_one};
use crate::ops::rank::{run_argsort, run_rank, run_spearman, run_spearman_matrix};
use crate::{Backend, Direction, Float, Number, RankOptions};

/// `kl_rank_options`.
#[repr(C)]
pub struct RawRankOptions {
    pub method: kl_rank_method,
    pub nan: kl_nan_rank,
    pub descending: i32,
    pub pct: i32,
}

impl RawRankOptions {
    #[inline(always)]
    fn decode(&self) -> Result<RankOptions, Detail> {
        let (method, nan) = (self.method.decode("method")?, self.nan.decode("nan")?);
        Ok(RankOptions {
            method,
            nan,
            direction: direction(self.descending)?,
            pct: flag("pct", self.pct)?,
        })
    }
}

#[inline(always)]
fn direction(descending: i32) -> Result<Direction, Detail> {
    Ok(if flag("descending", descending)? { Direction::Descending } else { Direction::Ascending })
}

/// KL_RANK_FAST_SCRATCH_LEN, as a function.
#[unsafe(no_mangle)]
pub extern "C" fn kl_rank_fast_scratch_len(lane_len: usize) -> usize {
    crate::rank_fast_scratch_len(lane_len)
}

export! {
    /// Each element's rank within its lane along axis, from 1, as in pandas. `x`, `out`: One shape.
    /// `options`: NULL means all zero. `scratch`: At least KL_RANK_SCRATCH_LEN(x->shape[axis]).
    fn rank<X: Number, T: Float>(
        x: In<X>, axis: usize, options: *const RawRankOptions, out: Out<T>, scratch: *mut u64,
        scratch_len: usize
    ) {
        // SAFETY: nothing is borrowed yet.
        let options = optional(options).map(|raw| unsafe { peek_one(raw) }).transpose();
        let options = options.map_err(|status| E::from(status).renamed("", "options"))?;
        let options = options.map_or(Ok(RankOptions::new()), RawRankOptions::decode)?;
        borrow!(x, out, scratch = (scratch, scratch_len));
        run_rank(Backend::detect(), x, axis, options, out, scratch)?;
    }

    /// The indices that sort each lane along axis. Equal values keep their order and NaNs come last.
    /// `x`, `out`: One shape. `descending`: 0 or 1.
    /// `scratch`: At least KL_RANK_SCRATCH_LEN(x->shape[axis]).
    fn argsort<X: Number>(
        x: In<X>, axis: usize, descending: i32, out: Out<u32>, scratch: *mut u64, scratch_len: usize
    ) {
        let direction = direction(descending)?;
        borrow!(x, out, scratch = (scratch, scratch_len));
        run_argsort(Backend::detect(), x, axis, direction, out, scratch)?;
    }

    /// The rank correlation of two series. Pairs with a NaN are dropped, and a constant series gives
    /// NaN. `x`, `y`: (samples). `out`: One value.
    /// `scratch`: At least KL_SPEARMAN_SCRATCH_LEN(samples).
    fn spearman<X: Number, T: Float>(
        x: In<X>, y: In<X>, out: *mut T, scratch: *mut u64, scratch_len: usize
    ) {
        borrow!(x, y, out, scratch = (scratch, scratch_len));
        out.write(run_spearman(Backend::detect(), x, y, scratch)?);
    }

    /// kl_spearman of each pair of columns. `x`: (samples, channels). `out`: (channels, channels).
    /// `scratch`: At least KL_SPEARMAN_MATRIX_SCRATCH_LEN(samples, channels).
    fn spearman_matrix<X: Number, T: Float>(
        x: In<X>, out: Out<T>, scratch: *mut u64, scratch_len: usize
    ) {
        borrow!(x, out, scratch = (scratch, scratch_len));
        run_spearman_matrix(Backend::detect(), x, out, scratch)?;
    }
}
