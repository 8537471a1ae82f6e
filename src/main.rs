mod change; mod normalize; mod manifest; mod apply; mod kubeconfig; mod cluster;
fn main(){}
