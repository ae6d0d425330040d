//! The uniform fill.

use crate::Rng;
use crate::rng::Jump;

/// What `uniform.s` reads, in its order. Wide numbers have their low word first.
#[repr(C)]
struct Draws {
    state: [u32; 2],
    increment: [u32; 2],
    multiplier: [u32; 2],
    to: *mut f32,
    end: *mut f32,
    interval: [f32; 3],
    unit: f32,
}

/// # Safety
/// - `to` is writable for `len` values, which is even and not 0.
#[inline(always)]
pub unsafe fn draw(rng: &mut Rng, interval: [f32; 3], to: *mut f32, len: usize) {
    debug_assert!(len > 0 && len.is_multiple_of(2));
    let ((state, increment), words) = (rng.state(), |wide: u64| [wide as u32, (wide >> 32) as u32]);
    let mut draws = Draws {
        state: words(state),
        increment: words(increment),
        multiplier: words(const { Jump::over(1).factor }),
        to,
        end: to.wrapping_add(len),
        interval,
        unit: 1.0 / (1u32 << 24) as f32,
    };
    // SAFETY: the loop writes those values and the state, and restores the other registers that it uses.
    unsafe { call!(include_str!("uniform.s"); inout("r0") &raw mut draws => _) };
    // The increment is still odd.
    if let Ok(moved) =
        Rng::from_state(u64::from(draws.state[1]) << 32 | u64::from(draws.state[0]), increment)
    {
        *rng = moved;
    }
}
