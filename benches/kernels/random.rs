//! Random fills, from one value to more than the cache holds.

use kernlet::{Rng, bernoulli, integers, normal, permutation, reference, uniform};

use crate::common::inputs::Array;
use crate::common::{Race, race};

fn state<T: Copy + Default>(len: usize) -> (Rng, Array<T>) {
    (Rng::new(1, 0), Array::zeros(&[len]))
}

pub fn run() {
    for len in [1, 16, 32, 256, 65_536, 1 << 24] {
        race!(format!("uniform f32 {len}"), state::<f32>(len), |out| uniform(
            &mut out.0,
            0.0,
            1.0,
            out.1.view_mut()
        ));
        race!(format!("uniform f64 {len}"), state::<f64>(len), |out| uniform(
            &mut out.0,
            0.0,
            1.0,
            out.1.view_mut()
        ));
        race!(format!("normal f32 {len}"), state::<f32>(len), |out| normal(
            &mut out.0,
            0.0,
            1.0,
            out.1.view_mut()
        ));
        race!(format!("normal f64 {len}"), state::<f64>(len), |out| normal(
            &mut out.0,
            0.0,
            1.0,
            out.1.view_mut()
        ));
        race!(format!("bernoulli {len}"), state::<bool>(len), |out| bernoulli(
            &mut out.0,
            0.3,
            out.1.view_mut()
        ));
        race!(format!("integers {len}"), state::<i32>(len), |out| integers(
            &mut out.0,
            0,
            1000,
            out.1.view_mut()
        ));
        Race::new(format!("permutation {len}"), state(len))
            .with("reference", |(rng, out)| reference::permutation(rng, out.view_mut()).unwrap())
            .with("scalar", |(rng, out)| permutation(rng, out.view_mut()).unwrap())
            .print();
    }
}
