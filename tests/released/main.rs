//! What users of each release hold. `tests/checks/released` runs the C and the stored samples.

#[path = "93b6405/docs.rs"]
mod release_93b6405;
#[path = "afc9474/docs.rs"]
mod release_afc9474;
