//! The int8 calls on each backend.

use kernlet::compact::int8::*;
use kernlet::compact::{Rows, RowsMut};
use kernlet::{Backend, Error, Reduce};

use crate::common::Race;

type Call<'a> = &'a dyn Fn(Backend, Quantized<RowsMut<i8>>) -> Result<(), Error>;

pub fn run() {
    for [rows, width] in [[1, 64], [32, 64], [256, 256]] {
        let bytes: Vec<_> = (0..width * width).map(|at| (at * 37) as i8).collect();
        let (x, reals) =
            (Rows::new(&bytes, rows, width).unwrap().quantized(1.0, 0), vec![0.3; rows * width]);
        let (form, scales, clamp) =
            (Quantization { scale: 1.0, zero_point: 0 }, &vec![1e-3; width], [-128, 127]);
        let layer = Layer {
            inputs: width,
            weights: &bytes,
            scales,
            bias: None,
            input: form,
            output: form,
            clamp,
        };
        let mut packed = vec![0; packed_len(width, width)];
        pack(&layer, &mut packed).unwrap();
        let indptr: Vec<_> = (0..=rows as u32).map(|node| 4 * node).collect();
        let src: Vec<_> = (0..4 * rows).map(|edge| (edge * 7 % rows) as u32).collect();
        let time = |name, call: Call| {
            Race::new(format!("int8 {name} {rows}x{width}"), vec![0; rows * width])
                .with_backends(|on, out| {
                    call(on, RowsMut::new(out, rows, width).unwrap().quantized(1.0, 0)).unwrap()
                })
                .print();
        };
        time("linear", &|on, out| linear(on, x, &packed, out));
        time("aggregate", &|on, out| aggregate(on, Reduce::Sum, &indptr, &src, x, None, out));
        time("quantize", &|on, out| quantize(on, Rows::new(&reals, rows, width)?, out));
        time("add", &|on, out| add(on, x, 0.5, x, out));
        time("multiply", &|on, out| multiply(on, x, x, out));
        time("lookup", &|_, out| lookup(&[1; 256], x, out));
        time("gather", &|_, out| gather(x, Some(&src[..rows]), out));
    }
}
