//! Everything that exists for Terraform: the provider, the hidden command that the two modules
//! call, and what both share. All of it reaches the engine through `command` alone.

mod cluster_id;
mod connection;
pub mod modules;
pub mod provider;
mod random;

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::PathBuf;

    #[test]
    fn the_engine_is_reached_only_through_command() {
        let (mut unvisited, mut count) = (vec![PathBuf::from("src/terraform")], 0);
        while let Some(path) = unvisited.pop() {
            if path.is_dir() {
                unvisited.extend(
                    fs::read_dir(path)
                        .unwrap()
                        .map(|entry| entry.unwrap().path()),
                );
                continue;
            }
            let source = fs::read_to_string(&path).unwrap();
            for module in ["apply", "cloud", "cluster", "helm", "juju", "workflow"] {
                assert!(
                    !source.contains(&format!("crate::{module}")),
                    "{path:?} uses {module}"
                );
            }
            count += 1;
        }
        assert!(count > 20);
    }
}
