//! linspace and arange.

use kernlet::{Integer, arange_len};

use super::compare::{agree, call, exact};
use super::{Element, Outcome, Palette, Real, Source, Tensor, in_either_float, in_one_of, shapes};

pub fn check(source: &mut Source) -> Outcome {
    if source.flag() {
        in_either_float!(source, check_floats)
    } else {
        in_one_of!(source, check_integers: i8, u8, i16, i32, u32)
    }
}

fn axis<T: Element>(source: &mut Source) -> [Tensor<T>; 1] {
    let len = shapes::length(source, 300);
    [Tensor::output_around(source, &[len])]
}

fn check_floats<T: Real>(source: &mut Source) -> Outcome {
    let (out, palette) = (axis::<T>(source), Palette::any(source));
    let ends @ [start, other] = [(); 2].map(|()| T::draw(source, palette));
    let is_axis = out[0].shape.len() == 1;
    if source.flag() {
        let run = |backend, out: &mut [Tensor<T>]| {
            call!(backend, linspace(start, other, out[0].view_mut()))
        };
        return agree(
            ends,
            is_axis && ends.iter().all(|end| end.wide().is_finite()),
            &out,
            run,
            exact,
        );
    }
    let reach = T::of(out[0].len().saturating_sub(1) as f64 * other.wide());
    let run =
        |backend, out: &mut [Tensor<T>]| call!(backend, arange(start, other, out[0].view_mut()));
    agree(ends, is_axis && T::of(start.wide() + reach.wide()).wide().is_finite(), &out, run, exact)
}

/// For types that `f64` holds exactly.
fn check_integers<I: Element + Integer>(source: &mut Source) -> Outcome {
    let (out, palette) = (axis::<I>(source), Palette::any(source));
    let [start, stop] = [(); 2].map(|()| I::draw(source, palette));
    let step =
        if source.flag() { I::draw(source, palette) } else { I::of(source.below(7) as f64 - 3.0) };
    let steps = ((stop.wide() - start.wide()) / step.wide()).ceil().max(0.0);
    let len = (step.wide() != 0.0 && steps < u32::MAX as f64).then_some(steps as usize);
    assert_eq!(arange_len(start, stop, step).ok(), len, "{start:?} {stop:?} {step:?}");

    let value = |index: usize| start.wide() + index as f64 * step.wide();
    let last = value(out[0].len().saturating_sub(1));
    let run = |backend, out: &mut [Tensor<I>]| {
        call!(backend, arange(start, step, out[0].view_mut()))?;
        assert!(
            out[0].values().iter().enumerate().all(|(index, actual)| actual.wide() == value(index))
        );
        Ok(())
    };
    agree((start, step), out[0].shape.len() == 1 && I::of(last).wide() == last, &out, run, exact)
}
