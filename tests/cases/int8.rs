//! The int8 calls, against their definitions in wide numbers.

use kernlet::compact::int8::{self, Layer, Quantization, Quantized};
use kernlet::compact::{self, Rows, RowsMut};
use kernlet::{Backend, Error, Reduce};

use super::gspmm::REDUCERS;
use super::{Outcome, Source, shapes};

const CANARY: i8 = 77;

/// Rows that may have gaps, and end with their buffer.
#[derive(Clone, Debug)]
struct Bytes {
    data: Vec<i8>,
    lens: [usize; 2],
    gap: usize,
    form: Quantization,
}

impl Bytes {
    fn arbitrary(source: &mut Source, lens: [usize; 2], scale: f32) -> Self {
        let (gap, is_extreme) = (source.pick(&[0, 0, 1, 4]), source.one_in(6));
        let mut byte = || {
            if is_extreme { [-128, 127][source.noise_below(8) / 7] } else { source.noise() as i8 }
        };
        let data = (0..lens[0] * (gap + lens[1])).map(|_| byte()).collect();
        let scale = scale * source.pick(&[1.0, 0.5, 0.731, 1.9]);
        Self {
            data,
            lens,
            gap,
            form: Quantization { scale, zero_point: source.pick(&[0, -128, 127, -19]) },
        }
    }

    fn rows(&self) -> Quantized<Rows<'_, i8>> {
        let whole = Rows::new(&self.data, self.lens[0], self.gap + self.lens[1]).unwrap();
        whole
            .columns(self.gap..self.gap + self.lens[1])
            .unwrap()
            .quantized(self.form.scale, self.form.zero_point)
    }

    fn rows_mut(&mut self) -> Quantized<RowsMut<'_, i8>> {
        let whole = RowsMut::new(&mut self.data, self.lens[0], self.gap + self.lens[1]).unwrap();
        whole
            .columns(self.gap..self.gap + self.lens[1])
            .unwrap()
            .quantized(self.form.scale, self.form.zero_point)
    }

    /// From its zero point. One row or column repeats.
    fn steps(&self, row: usize, column: usize) -> i64 {
        let at = row % self.lens[0] * (self.gap + self.lens[1]) + self.gap + column % self.lens[1];
        i64::from(self.data[at]) - i64::from(self.form.zero_point)
    }

    fn real(&self, row: usize, column: usize) -> f64 {
        self.steps(row, column) as f64 * f64::from(self.form.scale)
    }
}

/// Gives a result in steps from the zero point, and how far from that it may be before it saturates.
type Expected<'a> = &'a dyn Fn(usize, usize) -> (f64, f64);
type Run<'a> = &'a dyn Fn(Backend, Quantized<RowsMut<i8>>) -> Result<(), Error>;

/// The error of rounding a sum of this size, by a ratio of 14 bits.
fn rounded(steps: f64, size: f64) -> (f64, f64) {
    (steps, 0.5 + size.abs() / 8192.0)
}

/// Now and then it spoils the output's form or shape, which must be refused.
fn agree(
    source: &mut Source,
    mut out: Bytes,
    is_valid: bool,
    run: Run,
    expected: Expected,
) -> Outcome {
    let fault = source.below(24);
    match fault {
        0 => out.form.scale = source.pick(&[0.0, -1.0, f32::NAN, f32::INFINITY, 1e-40]),
        1 => out.form.zero_point = source.pick(&[128, -129, i32::MIN]),
        2 => out.lens[0] += 1,
        _ => {}
    }
    out.data = vec![CANARY; out.lens[0] * (out.gap + out.lens[1])];
    let (is_valid, mut first) = (is_valid && fault > 2, None);
    for backend in Backend::available() {
        let mut actual = out.clone();
        assert_eq!(run(backend, actual.rows_mut()).is_ok(), is_valid, "{backend} {:?}", out.form);
        assert_eq!(&actual.data, first.get_or_insert(actual.data.clone()), "{backend}");
        for (at, &byte) in actual.data.iter().enumerate() {
            let (row, column) = (at / (out.gap + out.lens[1]), at % (out.gap + out.lens[1]));
            let Some(column) = column.checked_sub(out.gap).filter(|_| is_valid) else {
                assert_eq!(byte, CANARY);
                continue;
            };
            let (steps, error) = expected(row, column);
            let [low, high] = [-error, error]
                .map(|by| (steps + by + f64::from(out.form.zero_point)).clamp(-128.0, 127.0));
            assert!(
                (low..=high).contains(&byte.into()),
                "{byte} at {row}, {column}: {low} to {high}"
            );
        }
    }
    if is_valid { Outcome::of_work(out.lens[0] * out.lens[1]) } else { Outcome::Refused }
}

/// Checks whole sums, and their way back to floats.
fn agree_on_sums(
    [rows, width]: [usize; 2],
    run: impl Fn(Backend, RowsMut<i32>) -> Result<(), Error>,
    sum: impl Fn(usize, usize) -> i64,
) {
    let scales: Vec<_> = (0..width).map(|column| 0.3 + column as f32).collect();
    for backend in Backend::available() {
        let (mut sums, mut reals) = (vec![7; rows * width], vec![0.0; rows * width]);
        run(backend, RowsMut::new(&mut sums, rows, width).unwrap()).unwrap();
        let (x, out) = (
            Rows::new(&sums, rows, width).unwrap(),
            RowsMut::new(&mut reals, rows, width).unwrap(),
        );
        int8::dequantize_sums(backend, x, &scales, out).unwrap();
        for (at, (&actual, real)) in sums.iter().zip(reals).enumerate() {
            assert_eq!(
                (i64::from(actual), real),
                (sum(at / width, at % width), actual as f32 * scales[at % width])
            );
        }
    }
}

/// As TFLite Micro defines it.
fn requantize(sum: i64, ratio: f64) -> i64 {
    let exponent = ratio.log2().floor() as i32 + 1;
    let multiplier = (ratio * 2f64.powi(31 - exponent)).round() as i128;
    let (multiplier, exponent) =
        if multiplier == 1 << 31 { (1 << 30, exponent + 1) } else { (multiplier, exponent) };
    let high = ((i128::from(sum) << exponent.max(0)) * multiplier + (1 << 30)) >> 31;
    (high as f64 / 2f64.powi((-exponent).max(0))).round() as i64
}

fn check_linear(source: &mut Source) -> Outcome {
    let inputs =
        if source.one_in(10) { source.between(500, 600) } else { shapes::length(source, 140) };
    let [rows, outputs] = [9, 70].map(|most| shapes::length(source, most));
    let (x, size) =
        (Bytes::arbitrary(source, [rows, inputs], 1.0), source.pick(&[1.0, 1.0, 1e-3, 1e7]));
    let out = Bytes::arbitrary(source, [rows, outputs], 60.0 * (inputs as f32 + 1.0).sqrt() * size);
    let weights: Vec<_> = (0..inputs * outputs).map(|_| source.noise() as i8).collect();
    let bias: Vec<_> = (0..outputs).map(|_| i32::from(source.noise() as i16)).collect();
    let scales: Vec<_> =
        (0..outputs).map(|_| (1 + source.noise_below(999)) as f32 / 512.0).collect();
    let (bias, clamp) =
        (source.flag().then_some(&bias[..]), source.pick(&[[-128, 127], [-19, 100]]));
    let layer = Layer {
        inputs,
        weights: &weights,
        scales: &scales,
        bias,
        input: x.form,
        output: out.form,
        clamp,
    };
    let mut packed = vec![-1; int8::packed_len(inputs, outputs)];
    int8::pack(&layer, &mut packed).unwrap();
    let sum = |row, output: usize| {
        let products =
            (0..inputs).map(|at| x.steps(row, at) * i64::from(weights[output * inputs + at]));
        products.sum::<i64>() + i64::from(bias.map_or(0, |all| all[output]))
    };
    agree_on_sums(out.lens, |on, to| int8::linear_sums(on, x.rows(), &packed, to), sum);
    let is_valid = !source.one_in(20);
    packed[source.below(5)] += i32::from(!is_valid);
    agree(
        source,
        out,
        is_valid,
        &|on, to| int8::linear(on, x.rows(), &packed, to),
        &|row, output| {
            let ratio =
                f64::from(x.form.scale) * f64::from(scales[output]) / f64::from(layer.output.scale);
            let [low, high] = clamp.map(|end| i64::from(end) - i64::from(layer.output.zero_point));
            (requantize(sum(row, output), ratio).clamp(low, high) as f64, 0.0)
        },
    )
}

fn check_graph(source: &mut Source) -> Outcome {
    let (nodes, rows, heads) =
        (source.between(1, 6), source.between(1, 9), source.pick(&[1, 1, 2]));
    let (count, each) = (source.pick(&[0, 9, 9, 300]), shapes::length(source, 70));
    let dst: Vec<_> = (0..count).map(|_| source.noise_below(nodes) as u32).collect();
    let (mut indptr, mut order) = (vec![7; nodes + 1], vec![7; count]);
    compact::sort_edges(&dst, &mut indptr, &mut order).unwrap();
    let edges = |node: usize| indptr[node] as usize..indptr[node + 1] as usize;
    for node in 0..nodes {
        assert!(
            order[edges(node)]
                .iter()
                .copied()
                .eq((0..count as u32).filter(|&k| dst[k as usize] == node as u32))
        );
    }
    let (x, weights) = (
        Bytes::arbitrary(source, [rows, heads * each], 1.0),
        Bytes::arbitrary(source, [count, heads], 0.01),
    );
    if source.one_in(6) {
        let form = Quantization { scale: 1.0 / 255.0, zero_point: -128 };
        let out = Bytes { form, ..weights.clone() };
        return agree(
            source,
            out,
            true,
            &|_, to| int8::edge_softmax(&indptr, weights.rows(), to),
            &|edge, head| {
                let scores =
                    edges(dst[order[edge] as usize] as usize).map(|k| weights.real(k, head));
                (255.0 * (weights.real(edge, head) - scores.fold(f64::MIN, f64::max)).exp(), 0.6)
            },
        );
    }
    let (reduce, mut src): (_, Vec<_>) =
        (source.pick(&REDUCERS), (0..count).map(|_| source.noise_below(rows) as u32).collect());
    let (sums, is_pool) = (matches!(reduce, Reduce::Sum | Reduce::Mean), source.one_in(6));
    let weights = (sums && !is_pool && source.flag()).then_some(&weights);
    let is_valid = count == 0 || is_pool || !source.one_in(16);
    src.iter_mut().take(usize::from(!is_valid)).for_each(|first| *first = rows as u32);
    let terms = |node, column: usize| -> Vec<[i64; 2]> {
        let term = |k| {
            [x.steps(src[k] as usize, column), weights.map_or(1, |all| all.steps(k, column / each))]
        };
        if is_pool {
            (0..rows).map(|row| [x.steps(row, column), 1]).collect()
        } else {
            edges(node).map(term).collect()
        }
    };
    let sum = |node, column| {
        terms(node, column).iter().map(|[value, weight]| value * weight).sum::<i64>()
    };
    let (weighed, scale) = (weights.map(Bytes::rows), source.pick(&[1.0, 3.0, 40.0, 3000.0]));
    let out = Bytes::arbitrary(source, [if is_pool { 1 } else { nodes }, heads * each], scale);
    if is_valid && !is_pool {
        agree_on_sums(
            out.lens,
            |on, to| int8::aggregate_sums(on, &indptr, &src, x.rows(), weighed, to),
            sum,
        );
    }
    let ratio = f64::from(x.form.scale) / f64::from(out.form.scale);
    let run: Run = &|on, to| match is_pool {
        true => int8::pool(on, reduce, x.rows(), to),
        false => int8::aggregate(on, reduce, &indptr, &src, x.rows(), weighed, to),
    };
    agree(source, out, is_valid, run, &|node, column| {
        let (all, sum) = (terms(node, column), sum(node, column) as f64);
        let (values, total) =
            (all.iter().map(|term| term[0]), all.iter().map(|term| term[1]).sum::<i64>());
        let steps = match reduce {
            Reduce::Sum => sum * weights.map_or(1.0, |all| all.form.scale.into()),
            Reduce::Mean => sum / if total == 0 { 1.0 } else { total as f64 },
            Reduce::Min => values.min().unwrap_or(0) as f64,
            _ => values.max().unwrap_or(0) as f64,
        };
        rounded(steps * ratio, steps * ratio)
    })
}

fn check_elements(source: &mut Source) -> Outcome {
    let lens = [9, 70].map(|most| shapes::length(source, most));
    let (x, repeated) = (
        Bytes::arbitrary(source, lens, 0.1),
        lens.map(|len| if source.one_in(4) { 1 } else { len }),
    );
    let (rhs, scale) =
        (Bytes::arbitrary(source, repeated, 0.1), source.pick(&[0.1, 0.1, 0.01, 1.0, 1e9]));
    let (out, factor) =
        (Bytes::arbitrary(source, lens, scale), source.pick(&[1.0, -1.0, 0.0, 1e-3, 7.3]));
    let (step, zero) = (f64::from(out.form.scale), f64::from(out.form.zero_point));
    match source.below(5) {
        0 => agree(
            source,
            out,
            true,
            &|on, to| int8::add(on, x.rows(), factor, rhs.rows(), to),
            &|i, j| {
                let largest = 255.0 * f64::from(x.form.scale.max(factor.abs() * rhs.form.scale));
                rounded(
                    (x.real(i, j) + f64::from(factor) * rhs.real(i, j)) / step,
                    2.0 * largest / step,
                )
            },
        ),
        1 => agree(
            source,
            out,
            true,
            &|on, to| int8::multiply(on, x.rows(), rhs.rows(), to),
            &|i, j| {
                let steps = x.real(i, j) * rhs.real(i, j) / step;
                rounded(steps, steps)
            },
        ),
        2 => {
            let table = core::array::from_fn(|_| source.noise() as i8);
            agree(source, out, true, &|_, to| int8::lookup(&table, x.rows(), to), &|i, j| {
                (
                    f64::from(table[(x.steps(i, j) + i64::from(x.form.zero_point) + 128) as usize])
                        - zero,
                    0.0,
                )
            })
        }
        3 => {
            let mut index: Vec<_> =
                (0..lens[0]).map(|_| source.noise_below(lens[0]) as u32).collect();
            let is_valid = lens[0] == 0 || !source.one_in(12);
            index.iter_mut().take(usize::from(!is_valid)).for_each(|first| *first = lens[0] as u32);
            let index = (!is_valid || source.flag()).then_some(&index[..]);
            agree(source, out, is_valid, &|_, to| int8::gather(x.rows(), index, to), &|i, j| {
                let steps = x.real(index.map_or(i, |all| all[i] as usize), j) / step;
                rounded(steps, steps)
            })
        }
        _ => {
            let mut reals = vec![0.0; lens[0] * lens[1]];
            for backend in Backend::available() {
                int8::dequantize(
                    backend,
                    x.rows(),
                    RowsMut::new(&mut reals, lens[0], lens[1]).unwrap(),
                )
                .unwrap();
                assert!(
                    reals
                        .iter()
                        .enumerate()
                        .all(|(at, &real)| real == x.real(at / lens[1], at % lens[1]) as f32)
                );
            }
            reals
                .iter_mut()
                .step_by(5)
                .zip([f32::NAN, -f32::NAN, f32::INFINITY, -1e30, -2e6])
                .for_each(|(to, odd)| *to = odd);
            let run: Run = &|on, to| int8::quantize(on, Rows::new(&reals, lens[0], lens[1])?, to);
            agree(source, out, true, run, &|i, j| match f64::from(reals[i * lens[1] + j]) {
                real if real.is_nan() => (0.0, 0.0),
                real => (real / step, 0.5001),
            })
        }
    }
}

pub fn check(source: &mut Source) -> Outcome {
    source.pick(&[check_linear, check_graph, check_elements])(source)
}
