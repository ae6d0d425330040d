//! The Rust that this release's docs added, and the modules that its `compile.py` wrote.

#[rustfmt::skip]
mod gin;
#[rustfmt::skip]
mod gin_i8;

#[test]
fn graph_networks() -> Result<(), kernlet::Error> {
    use kernlet::compact::{Rows, RowsMut, sum_edges};
    use kernlet::{Backend, pyg_norm, replace_self_loops};

    // Two edges into node 2, and room for three loops.
    let (mut src, mut dst, mut weights) = ([0; 5], [0; 5], [0.0f32; 5]);
    let len =
        replace_self_loops(3, [&[0, 1], &[2, 2]], None, 1.0, [&mut src, &mut dst], &mut weights)?;
    let (src, dst, weights) = (&src[..len], &dst[..len], &mut weights[..len]);
    pyg_norm([src, dst], weights, &mut [0.0; 3])?;

    let (x, mut y) = (Rows::new(&[1.0, 10.0, 100.0], 3, 1)?, [0.0; 3]);
    sum_edges(
        Backend::detect(),
        src,
        dst,
        Some(Rows::new(weights, len, 1)?),
        0.0,
        x,
        RowsMut::new(&mut y, 3, 1)?,
    )?;
    assert!((y[2] - 39.684).abs() < 1e-3);
    Ok(())
}

#[test]
fn compiled() -> Result<(), kernlet::Error> {
    let (src, dst) = (&[0, 1, 2, 3, 3], &[1, 2, 3, 0, 1]);
    let (x, mut outs) = (&std::array::from_fn::<f32, 12, _>(|at| at as f32 / 8.0), [[0.0; 8]; 2]);
    let [wide, narrow] = &mut outs;
    gin::run(&gin::Inputs { src, dst, x }, gin::Outputs { out: wide }, &mut gin::Arena::new())?;
    let (inputs, arena) = (gin_i8::Inputs { src, dst, x }, &mut gin_i8::Arena::new());
    gin_i8::run(&inputs, gin_i8::Outputs { out: narrow }, arena)?;
    for (at, text) in include_str!("compiled.out").split_whitespace().enumerate() {
        assert!((outs[at % 2][at / 2] - text.parse::<f32>().unwrap()).abs() < 1e-5, "{outs:?}");
    }
    Ok(())
}
