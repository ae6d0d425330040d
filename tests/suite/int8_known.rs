//! int8 results that are known: TFLite Micro's, the stored format, and sums at their limits.

use kernlet::compact::int8::{self, Layer, Quantization, packed_len};
use kernlet::compact::{Rows, RowsMut};
use kernlet::{Backend, Error, Reduce};

use crate::fixture::{self, number, tensor};

const UNIT: Quantization = Quantization { scale: 1.0, zero_point: 0 };

fn layer<'a>(weights: &'a [i8], scales: &'a [f32]) -> Layer<'a> {
    let inputs = weights.len() / scales.len();
    Layer { inputs, weights, scales, bias: None, input: UNIT, output: UNIT, clamp: [-128, 127] }
}

#[test]
fn linear_has_the_bits_of_tflite_micro() {
    for case in fixture::cases("int8", "linear") {
        let [x, weights, expected] = ["x", "weights", "out"].map(|key| tensor::<i8>(&case[key]));
        let [input, output] = ["input", "output"].map(|key| Quantization {
            scale: number(&case[key][0]) as f32,
            zero_point: number(&case[key][1]) as i32,
        });
        let (scales, bias) =
            (tensor::<f32>(&case["scales"]).data, tensor::<i32>(&case["bias"]).data);
        let clamp = [if case["relu"] == 1 { output.zero_point as i8 } else { -128 }, 127];
        let layer =
            Layer { bias: Some(&bias), input, output, clamp, ..layer(&weights.data, &scales) };
        let (rows, mut packed) = (x.shape[0], vec![0; packed_len(layer.inputs, scales.len())]);
        int8::pack(&layer, &mut packed).unwrap();
        for backend in Backend::available() {
            let mut y = vec![0; expected.data.len()];
            let x = Rows::new(&x.data, rows, layer.inputs)
                .unwrap()
                .quantized(input.scale, input.zero_point);
            let out = RowsMut::new(&mut y, rows, scales.len())
                .unwrap()
                .quantized(output.scale, output.zero_point);
            int8::linear(backend, x, &packed, out).unwrap();
            assert_eq!(y, expected.data, "{backend}");
        }
    }
}

/// Firmware keeps these words in flash, so they must never change.
#[test]
fn version_1_of_a_packed_layer() {
    let (input, mut packed) = (Quantization { scale: 1.0, zero_point: -1 }, [7; packed_len(2, 1)]);
    int8::pack(&Layer { bias: Some(&[10]), input, ..layer(&[3, -1], &[0.1875]) }, &mut packed)
        .unwrap();
    let header = [0x4b4c_0001, 2, 1, 0x3f80_0000, 0x3f80_0000, 0x7f80_00ff];
    assert_eq!(
        packed[..],
        [&header[..], &[0xff03, 0, 0, 0, 12, 0, 0, 0, 0x6000_0000, 0, 0, 0, 0xfe]].concat()
    );
}

#[test]
fn sums_saturate_or_are_refused_but_never_wrap() {
    let aggregate = |edges: usize, weights: bool, y: &mut [i8]| {
        let (src, ones) = (vec![0; edges], vec![1; edges]);
        let weights = weights.then(|| Rows::new(&ones, edges, 1).unwrap().quantized(1.0, 0));
        let (x, out) =
            (Rows::new(&[3], 1, 1)?.quantized(1.0, 0), RowsMut::new(y, 1, 1)?.quantized(1.0, 0));
        int8::aggregate(Backend::detect(), Reduce::Sum, &[0, edges as u32], &src, x, weights, out)
    };
    let mut y = [0];
    assert!(matches!(aggregate(33_026, true, &mut y), Err(Error::TooLarge { .. })) && y == [0]);
    assert_eq!((aggregate(100, false, &mut y), y), (Ok(()), [127]));
    assert_eq!((aggregate(33_025, true, &mut y), y), (Ok(()), [127]));

    let mut packed = vec![7; packed_len(140_000, 1)];
    assert!(int8::pack(&layer(&vec![-127; 140_000], &[1.0]), &mut packed).is_err());
    assert!(packed.iter().all(|&word| word == 7));
    for scale in [0.0, -1.0, f32::NAN, 1e4] {
        assert!(int8::pack(&layer(&[1], &[scale]), &mut [0; packed_len(1, 1)]).is_err());
    }
}
