//! The arrays of views that a meshgrid takes. Sixteen views at once would outgrow a
//! microcontroller's stack, so they are checked one by one, and only their origins and strides are kept.

use core::mem::MaybeUninit;

use super::{Argument, Claims, In, Out, Refusal, Span, Unbound, peek};
use crate::view::Axes;
use crate::{Backend, Indexing, MAX_AXES, Number, Shape, Stack, ops, spec};

pub struct Grids<N> {
    pub grid: Shape,
    inputs: heapless::Vec<(*const N, isize), MAX_AXES>,
    outputs: heapless::Vec<(*mut N, [isize; MAX_AXES]), MAX_AXES>,
}

/// Where each view in turn is checked.
type Place<N> = MaybeUninit<Unbound<N>>;

impl<N: Number> Grids<N> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { grid: Shape::SCALAR, inputs: heapless::Vec::new(), outputs: heapless::Vec::new() }
    }

    /// Checks the inputs, and then lets `check_results` check the other arguments.
    ///
    /// # Safety
    /// - The C contract.
    /// - Nothing is borrowed yet.
    #[inline(never)]
    pub unsafe fn check<E: Refusal>(
        &mut self,
        count: usize,
        indexing: Indexing,
        inputs: In<N>,
        check_results: impl FnOnce(&mut Self, &mut Place<N>, &mut Claims) -> Result<(), E>,
    ) -> Result<(), E> {
        self.grid = spec::meshgrid::blank_grid(count)?;
        let claims = &mut heapless::Vec::<Span, { 2 * MAX_AXES }>::new();
        let place = &mut MaybeUninit::uninit();
        let named = |refusal: E| refusal.renamed("", "inputs");
        // SAFETY: `inputs` has `count` views, and nothing is borrowed.
        unsafe {
            let views = peek(inputs, count).map_err(|status| named(status.into()))?;
            for (which, raw) in views.iter().map(core::ptr::from_ref).enumerate() {
                raw.claim(place, claims).map_err(named)?;
                let (origin, layout) = place.assume_init_ref().parts();
                self.grid.set(indexing.axis(which, count), spec::meshgrid::input_len(layout)?);
                _ = self.inputs.push((origin, layout.stride(0)));
            }
        }
        check_results(self, place, claims)
    }

    /// # Safety
    /// - The views have passed their check.
    #[inline(always)]
    pub unsafe fn fill(&self, indexing: Indexing) {
        for (which, (&input, (origin, strides))) in
            self.inputs.iter().zip(&self.outputs).enumerate()
        {
            let (axis, lens) = (indexing.axis(which, self.grid.len()), &*self.grid);
            let out = (*origin, Axes { lens, strides });
            // SAFETY: each output has the grid's shape, and meets no other view.
            unsafe { ops::meshgrid::fill_unchecked(Backend::detect(), input, axis, out) };
        }
    }

    /// # Safety
    /// - The C contract.
    /// - No argument of this call has been borrowed yet.
    /// - `outputs` has a view for each input.
    #[inline(always)]
    pub unsafe fn take_outputs<E: Refusal>(
        &mut self,
        outputs: Out<N>,
        place: &mut Place<N>,
        claims: &mut Claims,
    ) -> Result<(), E> {
        // SAFETY: nothing is borrowed yet, and a view that passes its check fills `place`.
        unsafe {
            for raw in peek(outputs, self.grid.len())?.iter().map(core::ptr::from_ref) {
                Argument::<E>::claim(raw, place, claims)?;
                let (origin, layout) = place.assume_init_ref().parts();
                layout.check_shape("outputs", &self.grid)?;
                _ = self.outputs.push((origin, *layout.all_strides()));
            }
        }
        Ok(())
    }

    /// Makes an output of each grid of `out`.
    ///
    /// # Safety
    /// - The C contract.
    /// - No argument of this call has been borrowed yet.
    #[inline(always)]
    pub unsafe fn take_stacked<E: Refusal>(
        &mut self,
        (out, stack): (Out<N>, Stack),
        place: &mut Place<N>,
        claims: &mut Claims,
    ) -> Result<(), E> {
        // SAFETY: nothing is borrowed yet, and a view that passes its check fills `place`.
        let (mut origin, stacked) = unsafe {
            Argument::<E>::claim(out, place, claims)?;
            place.assume_init_ref().parts()
        };
        stacked.check_shape("out", &stack.applied_to(self.grid)?)?;
        let axis = stack.axis(self.grid.len());
        let (_, strides) = stacked.without_axis(axis);
        for _ in 0..self.grid.len() {
            _ = self.outputs.push((origin, strides));
            origin = origin.wrapping_offset(stacked.stride(axis));
        }
        Ok(())
    }
}
