//! Nothing is lost that the user did not agree to lose, on a server with its controllers.
//! `TFSAFE_SEEDS=100..200 cargo test --test e2e losses` tries more seeds.

mod graphs;
mod histories;
