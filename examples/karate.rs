//! Trains a two-layer GCN on Zachary's karate club from the sides of its two leaders alone:
//! `cargo run --release --example karate`. It uses no heap. `examples/c/karate.c` is its twin.

#[path = "common/karate.rs"]
mod club;

use kernlet::*;

const MEMBERS: usize = club::CLUBS.len();
const EDGES: usize = 2 * club::FRIENDSHIPS.len();
const HIDDEN: usize = 8;
const SIDES: usize = 2;
const EPOCHS: u32 = 100;

struct Matrix<const ROWS: usize, const COLUMNS: usize>([[f32; COLUMNS]; ROWS]);

impl<const ROWS: usize, const COLUMNS: usize> Matrix<ROWS, COLUMNS> {
    const ZERO: Self = Self([[0.0; COLUMNS]; ROWS]);

    fn view(&self) -> Result<View<'_, f32>, Error> {
        View::new(self.0.as_flattened(), &[ROWS, COLUMNS])
    }

    fn view_mut(&mut self) -> Result<ViewMut<'_, f32>, Error> {
        ViewMut::new(self.0.as_flattened_mut(), &[ROWS, COLUMNS])
    }
}

/// A layer's weights, their gradient, and Adam's two running means.
struct Layer<const INPUTS: usize, const OUTPUTS: usize> {
    weights: Matrix<INPUTS, OUTPUTS>,
    grad: Matrix<INPUTS, OUTPUTS>,
    moments: [Matrix<INPUTS, OUTPUTS>; 2],
}

impl<const INPUTS: usize, const OUTPUTS: usize> Layer<INPUTS, OUTPUTS> {
    fn glorot(on: Backend, rng: &mut Rng) -> Result<Self, Error> {
        let (mut weights, limit) = (Matrix::ZERO, (6.0 / (INPUTS + OUTPUTS) as f32).sqrt());
        uniform(on, rng, -limit, limit, weights.view_mut()?)?;
        Ok(Self { weights, grad: Matrix::ZERO, moments: [Matrix::ZERO; 2] })
    }

    fn step(&mut self, on: Backend, epoch: u32) -> Result<(), Error> {
        let Self { weights, grad, moments: [mean, square] } = self;
        adam_step(
            on,
            Adam::new(0.01),
            epoch,
            grad.view()?,
            weights.view_mut()?,
            mean.view_mut()?,
            square.view_mut()?,
        )
    }
}

fn main() -> Result<(), Error> {
    let on = Backend::detect();
    let (src, dst) = (club::ends(0), club::ends(1));
    let mut storage = [0; Graph::storage_len(MEMBERS, EDGES)];
    let mut looped = [0; Graph::storage_len(MEMBERS, EDGES + MEMBERS)];
    let graph = Graph::from_coo(MEMBERS, MEMBERS, &src, &dst, &mut storage)?
        .with_self_loops(&mut looped)?;
    let mut norm = [0.0; EDGES + MEMBERS];
    gcn_norm(on, &graph, (&mut norm).into(), &mut [0; MEMBERS])?;
    // Friendship is mutual, so this convolution is its own transpose and serves both passes.
    let convolve = |x: View<f32>, out: ViewMut<f32>| {
        gspmm(on, &graph, Message::Mul(x, (&norm).into()), Reduce::Sum, out)
    };

    let mut labels = [NO_LABEL; MEMBERS];
    (labels[0], labels[33]) = (club::CLUBS[0], club::CLUBS[33]);
    // Each member's input is one-hot, so the first layer's product is just its weights.
    let rng = &mut Rng::new(1, 0);
    let (mut first, mut second) =
        (Layer::<MEMBERS, HIDDEN>::glorot(on, rng)?, Layer::<HIDDEN, SIDES>::glorot(on, rng)?);
    let [mut hidden, mut grad_hidden] = [Matrix::<MEMBERS, HIDDEN>::ZERO; 2];
    let [mut scores, mut logits] = [Matrix::<MEMBERS, SIDES>::ZERO; 2];
    let mut sides = [0; MEMBERS];

    println!("Zachary's karate club: {MEMBERS} members, 2 labels, on {on}");
    for epoch in 1..=EPOCHS {
        convolve(first.weights.view()?, hidden.view_mut()?)?;
        activate_in_place(on, Activation::Relu, hidden.view_mut()?)?;
        matmul(on, 1.0, hidden.view()?, second.weights.view()?, 0.0, scores.view_mut()?)?;
        convolve(scores.view()?, logits.view_mut()?)?;
        argmax(on, logits.view()?, 1, (&mut sides).into())?;

        // From here on, `logits` and `scores` hold their gradients.
        let loss = cross_entropy_in_place(on, logits.view_mut()?, &labels)?;
        convolve(logits.view()?, scores.view_mut()?)?;
        matmul(on, 1.0, hidden.view()?.transpose(), scores.view()?, 0.0, second.grad.view_mut()?)?;
        matmul(
            on,
            1.0,
            scores.view()?,
            second.weights.view()?.transpose(),
            0.0,
            grad_hidden.view_mut()?,
        )?;
        activate_backward_in_place(on, Activation::Relu, hidden.view()?, grad_hidden.view_mut()?)?;
        convolve(grad_hidden.view()?, first.grad.view_mut()?)?;
        first.step(on, epoch)?;
        second.step(on, epoch)?;

        if epoch == 1 || epoch % 25 == 0 {
            let correct =
                sides.iter().zip(club::CLUBS).filter(|&(&side, club)| side == club).count();
            println!("epoch {epoch:>3}: loss {loss:.3}, {correct} of {MEMBERS} correct");
        }
    }
    Ok(())
}
