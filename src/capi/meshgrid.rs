//! Grids.

use super::boundary::{
    Grids, In, Out, RawShape, Refusal, Unit, claim_array, kl_indexing, kl_stack,
};
use crate::ops::meshgrid::run_meshgrid_backward;
use crate::{Backend, Float, Indexing, Number, Stack};

/// # Safety
/// - The C contract.
unsafe fn write_shape<E: Refusal, N: Number>(
    count: usize,
    indexing: Indexing,
    stack: Option<Stack>,
    inputs: In<N>,
    to: *mut RawShape,
) -> Result<(), E> {
    // SAFETY: nothing is borrowed, and the one write has been claimed.
    unsafe {
        Grids::new().check(count, indexing, inputs, |grids, _, claims| {
            let claimed = claim_array(claims, to.addr(), 1, (Unit::of::<RawShape>(), true));
            claimed.map_err(|status| E::from(status).renamed("", "shape"))?;
            let shape = stack.map_or(Ok(grids.grid), |stack| stack.applied_to(grids.grid))?;
            to.write(RawShape::new(&shape)?);
            Ok(())
        })
    }
}

export! {
    /// outputs[k] is inputs[k], repeated along the axes of the other inputs.
    /// `inputs`: An array of count views, 1 to 8, each (n) or ().
    /// `outputs`: An array of count views, each with an axis for each input.
    fn meshgrid<N: Number>(count: usize, indexing: kl_indexing, inputs: In<N>, outputs: Out<N>) {
        let (indexing, grids) = (indexing.decode("indexing")?, &mut Grids::new());
        // SAFETY: the C contract holds, and nothing is borrowed until all views are checked.
        unsafe {
            grids.check(count, indexing, inputs, |grids, place, claims| {
                grids.take_outputs(outputs, place, claims).map_err(|no: E| no.renamed("", "outputs"))
            })?;
            grids.fill(indexing);
        }
    }

    /// kl_meshgrid into one view. `inputs`: An array of count views, 1 to 7, each (n) or ().
    /// `out`: (count, grid...) for KL_STACK_FIRST, and (grid..., count) for KL_STACK_LAST.
    fn meshgrid_stacked<N: Number>(
        count: usize, indexing: kl_indexing, stack: kl_stack, inputs: In<N>, out: Out<N>
    ) {
        let (indexing, out) = (indexing.decode("indexing")?, (out, stack.decode("stack")?));
        let grids = &mut Grids::new();
        // SAFETY: the C contract holds, and nothing is borrowed until all views are checked.
        unsafe {
            grids.check(count, indexing, inputs, |grids, place, claims| {
                grids.take_stacked(out, place, claims).map_err(|no: E| no.renamed("", "out"))
            })?;
            grids.fill(indexing);
        }
    }

    /// The shape of each output of kl_meshgrid. `inputs`: An array of count views, each (n) or ().
    fn meshgrid_shape<N: Number>(
        count: usize, indexing: kl_indexing, inputs: In<N>, shape: *mut RawShape
    ) {
        // SAFETY: the C contract holds.
        unsafe { write_shape::<E, N>(count, indexing.decode("indexing")?, None, inputs, shape) }?;
    }

    /// The shape of out in kl_meshgrid_stacked. `inputs`: An array of count views, each (n) or ().
    fn meshgrid_stacked_shape<N: Number>(
        count: usize, indexing: kl_indexing, stack: kl_stack, inputs: In<N>, shape: *mut RawShape
    ) {
        let (stack, indexing) = (stack.decode("stack")?, indexing.decode("indexing")?);
        // SAFETY: the C contract holds.
        unsafe { write_shape::<E, N>(count, indexing, Some(stack), inputs, shape) }?;
    }

    /// The gradient of input number `which` of kl_meshgrid, from that of its grid.
    /// `grad_grid`: The grid's shape, which has that axis. `grad_input`: The input's shape.
    fn meshgrid_backward<T: Float>(
        which: usize, indexing: kl_indexing, grad_grid: In<T>, grad_input: Out<T>
    ) {
        let indexing = indexing.decode("indexing")?;
        borrow!(grad_grid, grad_input);
        run_meshgrid_backward(Backend::detect(), which, indexing, grad_grid, grad_input)
            .map_err(|error| E::from(error).renamed("axis", "which"))?;
    }
}
