//! Sums of bf16 rows, and conversions to and from them.

use kernlet::{Bf16, Message, Reduce, reference};

use super::compare::{agree, call, exact, sum_bounds};
use super::edges::Edges;
use super::{Element, Outcome, Palette, Source, Tensor, shapes};

impl Element for Bf16 {
    const CANARY: Self = Self::from_f32(f32::CANARY);

    fn draw(source: &mut Source, palette: Palette) -> Self {
        Self((f32::draw(source, palette).to_bits() >> 16) as u16)
    }
    fn of(value: f64) -> Self {
        Self::from_f32(value as f32)
    }
    fn wide(self) -> f64 {
        self.to_f32().into()
    }
    fn same(self, other: Self) -> bool {
        self.to_f32().same(other.to_f32())
    }
}

pub fn check(source: &mut Source) -> Outcome {
    if source.one_in(4) { check_rounding(source) } else { check_sums(source) }
}

/// Whichever neighbour is nearer in `f64`, or at a tie the even one.
fn nearest(value: f32) -> Bf16 {
    let below = (value.to_bits() >> 16) as u16;
    if !value.is_finite() {
        return if value.is_nan() { Bf16(0x7fc0) } else { Bf16(below) };
    }
    let distance =
        |bits: u16| (Bf16(bits).wide().abs().min(2f64.powi(128)) - value.wide().abs()).abs();
    let goes_up = (distance(below + 1), (below + 1) % 2) < (distance(below), below % 2);
    Bf16(below + u16::from(goes_up))
}

fn check_rounding(source: &mut Source) -> Outcome {
    let (shape, palette) = (shapes::shape(source, 3, 200), Palette::any(source));
    let kept = source.pick(&[!0, !0x7fff]);
    let x =
        Tensor::<f32>::input(source, &shape, palette).map(|x| f32::from_bits(x.to_bits() & kept));
    let mut narrow = Tensor::<Bf16>::output(source, &shape);
    let run =
        |backend, out: &mut [Tensor<Bf16>]| call!(backend, convert(x.view(), out[0].view_mut()));
    agree(x.layout(), true, std::slice::from_ref(&narrow), run, exact);
    reference::convert(x.view(), narrow.view_mut()).unwrap();
    for (value, rounded) in x.values().into_iter().zip(narrow.values()) {
        assert!(rounded.same(nearest(value)), "{value:e} became {rounded:?}");
    }
    let run = |backend, out: &mut [Tensor<f32>]| {
        call!(backend, convert(narrow.view(), out[0].view_mut()))
    };
    agree(narrow.layout(), true, &[Tensor::output(source, &shape)], run, exact)
}

fn check_sums(source: &mut Source) -> Outcome {
    let (edges, palette) = (Edges::arbitrary(source), Palette::for_sums(source));
    let whole = edges.graph();
    let first = if source.one_in(4) { source.below(whole.num_dst() + 1) } else { 0 };
    let (graph, width) = (whole.rows(first..whole.num_dst()).unwrap(), shapes::length(source, 200));
    let (of_x, of_out) = ([graph.num_src(), width], [graph.num_dst(), width]);
    let shape = shapes::around(source, &of_x);
    let x = Tensor::<Bf16>::input(source, &shape, palette);
    let weights = source.flag().then(|| {
        let shape = shapes::around(source, &[graph.num_edges()]);
        Tensor::<f32>::input(source, &shape, palette)
    });
    let out = Tensor::<f32>::output_around(source, &of_out);
    let is_valid = matches!(x.shape[..], [rows, width] if rows == of_x[0] && out.shape == [of_out[0], width])
        && weights.as_ref().is_none_or(|weights| weights.shape == [graph.num_edges()]);
    let run = |backend, out: &mut [Tensor<f32>]| {
        let weights = weights.as_ref().map(Tensor::view);
        call!(backend, gspmm_bf16(&graph, x.view(), weights, out[0].view_mut()))
    };
    agree((x.layout(), palette), is_valid, std::slice::from_ref(&out), run, || {
        let (x, weights) = (x.magnitudes(), weights.as_ref().map(Tensor::magnitudes));
        let message = weights
            .as_ref()
            .map_or(Message::CopyLhs(x.view()), |weights| Message::Mul(x.view(), weights.view()));
        let mut magnitudes = Tensor::blank(&out.shape);
        reference::gspmm(&graph, message, Reduce::Sum, magnitudes.view_mut()).unwrap();
        vec![sum_bounds::<f32>(palette, edges.src.len(), &magnitudes)]
    })
}
