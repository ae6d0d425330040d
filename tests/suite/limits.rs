//! Sizes past the limits are refused, and empty views with vast other axes are accepted. A call
//! that walked such a shape would never end.

#![cfg(target_pointer_width = "64")]

use kernlet::*;

const VAST: usize = usize::MAX;
const TOO_MANY: usize = u32::MAX as usize;

fn repeated(shape: &[usize]) -> View<'static, f32> {
    View::with_strides(&[1.0], shape, &vec![0; shape.len()], 0).unwrap()
}

fn nothing<T>(shape: &[usize]) -> ViewMut<'static, T> {
    ViewMut::new(&mut [], shape).unwrap()
}

fn too_large<T>(operand: &'static str) -> Result<T, Error> {
    Err(Error::TooLarge { operand, limit: TOO_MANY - 1, actual: TOO_MANY })
}

#[test]
fn counts_past_the_limits_are_refused() {
    let most = isize::MAX as usize;
    assert_eq!(repeated(&[most]).len(), most);
    assert!(View::new(&[(); isize::MAX as usize], &[most]).is_ok());
    assert_eq!(repeated(&[1]).broadcast_to(&[most + 1]).err(), Some(Error::SizeOverflow));
    assert_eq!(
        repeated(&[1; 8]).broadcast_to(&[1; 9]).err(),
        Some(Error::TooManyAxes { actual: 9 })
    );

    assert!(Graph::from_csr(TOO_MANY - 1, &[0], &[]).is_ok());
    assert_eq!(Graph::from_csr(TOO_MANY, &[0], &[]).map(drop), too_large("num_src"));
    assert_eq!(Graph::from_coo(1, TOO_MANY, &[], &[], &mut []).map(drop), too_large("num_dst"));

    let (backend, long) = (Backend::detect(), repeated(&[TOO_MANY]));
    assert_eq!(spearman::<f32, f32>(backend, long, long, &mut []), too_large("x"));
    assert_eq!(argmax(backend, long, 0, ViewMut::new(&mut [0], &[]).unwrap()), too_large("x"));
    let mut units = [(); TOO_MANY];
    assert_eq!(shuffle(&mut Rng::new(0, 0), (&mut units).into()), too_large("rows"));
}

#[test]
fn empty_views_with_vast_axes_return_at_once() -> Result<(), Error> {
    let (graph, mut rng) = (Graph::from_csr(2, &[0, 2], &[0, 1])?, Rng::new(0, 0));
    for backend in Backend::available() {
        let x = repeated(&[2, VAST, 0, VAST]);
        gspmm(backend, &graph, Message::Mul(x, x), Reduce::Max, nothing(&[1, VAST, 0, VAST]))?;
        gsddmm(backend, &graph, EdgeOp::Add(On::Src(x), On::Edge(x)), nothing(x.shape()))?;
        gsddmm(backend, &graph, EdgeOp::Dot(On::Src(x), On::Edge(x)), nothing(&[2, VAST, 0, 1]))?;
        let long = repeated(&[VAST / 2]);
        mv(backend, repeated(&[0, VAST / 2]), long, nothing(&[0]))?;
        let grids = &mut [nothing(&[VAST / 2, 0]), nothing(&[VAST / 2, 0])];
        meshgrid(backend, &[long, repeated(&[0])], Indexing::Ij, grids)?;
        let mut sums = [7.0; 2];
        meshgrid_backward(backend, 0, Indexing::Ij, x, (&mut sums).into())?;
        assert_eq!(sums, [0.0; 2]);
        for axis in 0..4 {
            rank(backend, x, axis, RankOptions::new(), nothing::<f32>(x.shape()), &mut [])?;
            argsort(backend, x, axis, Direction::Ascending, nothing(x.shape()), &mut [])?;
        }
        spearman_matrix(backend, repeated(&[VAST, 0]), nothing::<f32>(&[0, 0]), &mut [])?;
        normal(backend, &mut rng, 0.0, 1.0, nothing(x.shape()))?;
        let message = Message::Mul(x, x);
        let (upstream, grad) = (repeated(&[1, VAST, 0, VAST]), Grad::Overwrite(nothing(x.shape())));
        gspmm_backward(backend, &graph, message, Reduced::Mean, upstream, grad, Grad::Skip)?;
        segment_reduce(backend, &[0, 2], x, Reduce::Sum, nothing(upstream.shape()))?;
        gather(backend, x, &[1], nothing(upstream.shape()))?;
        scatter_add(backend, x, &[0, 0], nothing(upstream.shape()))?;
        edge_softmax(backend, &graph, x, nothing(x.shape()))?;
        softmax(backend, x, 2, nothing(x.shape()))?;
        binary(backend, Arithmetic::Add, x, x, nothing(x.shape()))?;
        reduce_axis(backend, x, 1, Reduce::Max, nothing(&[2, 0, VAST]))?;
        argmax(backend, x, 1, nothing(&[2, 0, VAST]))?;
        matmul(backend, 1.0, repeated(&[0, VAST]), repeated(&[VAST, 0]), 0.0, nothing(&[0, 0]))?;
        assert_eq!(cross_entropy(backend, repeated(&[0, VAST]), &[], None)?, 0.0);
        dropout(backend, &mut rng, 0.5, x, nothing(x.shape()))?;
        shuffle(&mut rng, nothing::<u8>(&[VAST, 0]))?;
    }
    assert_eq!(rng, Rng::new(0, 0));
    Ok(())
}

#[test]
fn empty_rows_with_a_vast_axis_return_at_once() -> Result<(), Error> {
    use kernlet::compact::{self, Rows, RowsMut, int8};

    let (form, unit) = ((1.0, 0), (1.0 / 255.0, -128));
    for backend in Backend::available() {
        for [rows, width] in [[0, 1 << 50], [1 << 50, 0]] {
            let (x, out) = (Rows::new(&[], rows, width)?, || RowsMut::new(&mut [], rows, width));
            let bytes = Rows::<i8>::new(&[], rows, width)?.quantized(1.0, 0);
            let bytes_out = |(scale, zero)| {
                RowsMut::<i8>::new(&mut [], rows, width).map(|it| it.quantized(scale, zero))
            };
            compact::softmax(backend, Some(x), out()?)?;
            compact::log_softmax(backend, Some(x), out()?)?;
            compact::layer_norm(backend, Some(x), None, None, 0.0, out()?)?;
            compact::binary(backend, Arithmetic::Add, Some(x), Some(x), out()?)?;
            compact::sum_edges(backend, &[], &[], None, 1.0, x, out()?)?;
            int8::quantize(backend, x, bytes_out(form)?)?;
            int8::dequantize(backend, bytes, out()?)?;
            int8::add(backend, bytes, 1.0, bytes, bytes_out(form)?)?;
            int8::multiply(backend, bytes, bytes, bytes_out(form)?)?;
            int8::lookup(&[0; 256], bytes, bytes_out(form)?)?;
            int8::gather(bytes, None, bytes_out(form)?)?;
            if rows > 0 {
                continue;
            }
            let (graph, sums) = (Graph::from_csr(0, &[0], &[])?, RowsMut::new(&mut [], 0, width)?);
            compact::aggregate(backend, &graph, Reduce::Sum, x, Some(x), out()?)?;
            compact::sum_edges(backend, &[], &[], Some(x), 0.0, x, out()?)?;
            compact::edge_softmax(backend, &graph, Some(x), out()?)?;
            compact::reduce_features(backend, Reduce::Max, x, out()?)?;
            int8::edge_softmax(&[0, 0], bytes, bytes_out(unit)?)?;
            int8::aggregate(backend, Reduce::Sum, &[0], &[], bytes, Some(bytes), bytes_out(form)?)?;
            int8::aggregate_sums(backend, &[0], &[], bytes, Some(bytes), sums)?;
        }
    }
    Ok(())
}
