//! A user's program. tests/checks/package builds it outside the checkout.

use kernlet::{Backend, Error, Graph, Message, Reduce, gspmm};

fn main() -> Result<(), Error> {
    let graph = Graph::from_csr(3, &[0, 0, 0, 2], &[1, 2])?;
    let (message, mut sums) = (Message::CopyLhs((&[1.0f32, 2.0, 3.0]).into()), [9.0; 3]);
    gspmm(Backend::detect(), &graph, message, Reduce::Sum, (&mut sums).into())?;
    println!("{sums:?}");
    Ok(())
}
