//! A graph whose nodes have classes, of which a few are known.

use std::path::Path;

use kernlet::Graph;

use super::{Result, karate, npy};

pub struct Dataset {
    pub src: Vec<u32>,
    pub dst: Vec<u32>,
    pub labels: Vec<u32>,
    pub train_nodes: Vec<u32>,
    pub test_nodes: Vec<u32>,
}

impl Dataset {
    /// The two leaders' clubs are known, and every member is tested.
    pub fn karate_club() -> Self {
        Self {
            src: karate::ends(0).into(),
            dst: karate::ends(1).into(),
            labels: karate::CLUBS.into(),
            train_nodes: vec![0, 33],
            test_nodes: (0..34).collect(),
        }
    }

    /// Reads `labels.npy` (N), `edges.npy` (2, E), `train_nodes.npy` and `test_nodes.npy`.
    pub fn load(folder: &Path) -> Result<Self> {
        // More classes than this would be a wrong file, and a vast allocation.
        const MOST_CLASSES: usize = 1 << 16;
        let labels = npy::indices(&folder.join("labels.npy"), &[None], MOST_CLASSES)?.data;
        let nodes = |name, shape| npy::indices(&folder.join(name), shape, labels.len());
        let mut src = nodes("edges.npy", &[Some(2), None])?.data;
        let dst = src.split_off(src.len() / 2);
        let list = |name| -> Result<Vec<u32>> {
            let ids = nodes(name, &[None])?.data;
            if ids.len() == labels.len() && ids.len() > 2 && ids.iter().all(|&id| id <= 1) {
                return Err(format!("{}: {}", folder.join(name).display(), npy::MASK).into());
            }
            Ok(ids)
        };
        let (train_nodes, test_nodes) = (list("train_nodes.npy")?, list("test_nodes.npy")?);
        Ok(Self { src, dst, labels, train_nodes, test_nodes })
    }

    pub fn num_nodes(&self) -> usize {
        self.labels.len()
    }

    pub fn num_classes(&self) -> usize {
        self.labels.iter().max().map_or(1, |&last| last as usize + 1)
    }

    pub fn graph<'a>(&self, storage: &'a mut Vec<u32>) -> Result<Graph<'a>> {
        let nodes = self.num_nodes();
        storage.resize(Graph::storage_len(nodes, self.src.len()), 0);
        Ok(Graph::from_coo(nodes, nodes, &self.src, &self.dst, storage)?)
    }

    /// How many test nodes score highest in their own class. Ties go to the lowest class.
    pub fn correct(&self, scores: &[f32]) -> usize {
        let classes = self.num_classes();
        let is_right = |&&node: &&u32| {
            let row = &scores[node as usize * classes..][..classes];
            let best = (0..classes)
                .fold(0, |best, class| if row[class] > row[best] { class } else { best });
            best == self.labels[node as usize] as usize
        };
        self.test_nodes.iter().filter(is_right).count()
    }
}
