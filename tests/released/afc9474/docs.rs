//! The Rust of this release's docs.

#[test]
fn readme() -> Result<(), kernlet::Error> {
    use kernlet::{Backend, Graph, Message, Reduce, View, ViewMut, gspmm};

    // Three sensors with two readings each. Each takes the mean of those that report to it.
    let mut storage = [0; Graph::storage_len(3, 3)];
    let graph = Graph::from_coo(3, 3, &[0, 1, 2], &[2, 2, 0], &mut storage)?;
    let readings = View::new(&[1.0f32, 10.0, 3.0, 30.0, 5.0, 50.0], &[3, 2])?;
    let mut means = [0.0; 6];
    let out = ViewMut::new(&mut means, &[3, 2])?;
    gspmm(Backend::detect(), &graph, Message::CopyLhs(readings), Reduce::Mean, out)?;
    assert_eq!(means, [5.0, 50.0, 0.0, 0.0, 2.0, 20.0]);
    Ok(())
}

#[test]
fn random() -> Result<(), kernlet::Error> {
    use kernlet::{Backend, Rng, normal};

    let (mut whole, mut tail) = ([0.0f32; 100], [0.0; 40]);
    normal(Backend::detect(), &mut Rng::new(42, 0), 0.0, 1.0, (&mut whole).into())?;

    // Another core can make the last 40 on its own.
    let mut rng = Rng::new(42, 0);
    rng.advance(60);
    normal(Backend::SCALAR, &mut rng, 0.0, 1.0, (&mut tail).into())?;
    assert_eq!(tail, whole[60..]);
    Ok(())
}
