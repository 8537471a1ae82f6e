//! The attributes of the provider and its resources. They are a released format: add
//! optional ones, and remove none.

use Role::{Computed, Optional, Required, Sensitive, WriteOnly};

/// The version of every resource's schema.
pub const VERSION: i64 = 1;

const STRING: &str = r#""string""#;
const BOOL: &str = r#""bool""#;
const NUMBER: &str = r#""number""#;
const DYNAMIC: &str = r#""dynamic""#;
const LIST: &str = r#"["list","string"]"#;
const MAP: &str = r#"["map","string"]"#;

/// Who sets an attribute, and where its value may go.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Required,
    Optional,
    /// Optional, and never shown.
    Sensitive,
    /// Optional, and never shown or stored.
    WriteOnly,
    Computed,
}

/// One attribute of a block.
#[derive(Clone, Copy)]
pub struct Attribute {
    pub name: &'static str,
    /// Terraform's type, as JSON.
    pub r#type: &'static str,
    pub role: Role,
    pub description: &'static str,
}

const fn attribute(
    name: &'static str,
    r#type: &'static str,
    role: Role,
    description: &'static str,
) -> Attribute {
    Attribute {
        name,
        r#type,
        role,
        description,
    }
}

/// The arguments of the `provider` block.
pub const PROVIDER: &[Attribute] = &[
    attribute("kubeconfig", STRING, Sensitive, "A kubeconfig's text."),
    attribute("kubeconfig_path", STRING, Optional, "A kubeconfig's path."),
    attribute("context", STRING, Optional, "The kubeconfig's context."),
    attribute("host", STRING, Optional, "The API server's URL."),
    attribute(
        "cluster_ca_certificate",
        STRING,
        Optional,
        "Its CA, as PEM.",
    ),
    attribute(
        "client_certificate",
        STRING,
        Optional,
        "A certificate, as PEM.",
    ),
    attribute("client_key", STRING, Sensitive, "Its key, as PEM."),
    attribute("token", STRING, Sensitive, "A bearer token."),
    attribute("juju_addresses", STRING, Optional, "Joined by commas."),
    attribute(
        "juju_ca_certificate",
        STRING,
        Optional,
        "The controller's CA.",
    ),
    attribute("juju_username", STRING, Optional, "The Juju user."),
    attribute("juju_password", STRING, Sensitive, "That user's password."),
];

/// What every resource has.
pub const COMMON: &[Attribute] = &[
    attribute("id", STRING, Computed, "The id by which it is imported."),
    attribute("drift", LIST, Computed, "What the refresh found."),
    attribute("revision", NUMBER, Computed, "A count of the updates."),
];

/// What `tfsafe_manifest` and `tfsafe_applyset` both have.
pub const KUBERNETES: &[Attribute] = &[
    attribute(
        "force_conflicts",
        BOOL,
        Optional,
        "Overwrite others' fields.",
    ),
    attribute(
        "recreate",
        BOOL,
        Optional,
        "Recreate on an immutable change.",
    ),
    attribute("allow_data_loss", BOOL, Optional, "Delete what holds data."),
    attribute("wait", BOOL, Optional, "Wait until all is ready."),
    attribute("ignore", LIST, Optional, "The field paths to leave alone."),
    attribute(
        "timeout",
        STRING,
        Optional,
        "How long to wait; by default 5m.",
    ),
    attribute("read", MAP, Optional, "Field paths, by any name."),
    attribute("values", MAP, Computed, "The live values at those paths."),
    attribute("cluster", STRING, Computed, "The cluster that it lives on."),
];

/// The rest of `tfsafe_manifest`.
pub const MANIFEST: &[Attribute] = &[
    attribute(
        "manifest",
        DYNAMIC,
        Required,
        "One object, or its YAML or JSON.",
    ),
    attribute("secret_data", MAP, Sensitive, "A Secret's values, as text."),
    attribute(
        "secret_data_wo",
        MAP,
        WriteOnly,
        "The same, but never stored.",
    ),
    attribute("uid", STRING, Computed, "The object's UID."),
];

/// The rest of `tfsafe_applyset`.
pub const APPLYSET: &[Attribute] = &[
    attribute("name", STRING, Required, "The name of the set's parent."),
    attribute("namespace", STRING, Optional, "The default namespace."),
    attribute(
        "manifests",
        DYNAMIC,
        Optional,
        "Objects and texts, at any depth.",
    ),
    attribute("secret_manifests", DYNAMIC, Sensitive, "The same, hidden."),
    attribute(
        "secret_manifests_wo",
        DYNAMIC,
        WriteOnly,
        "Secrets, never stored.",
    ),
    attribute("paths", LIST, Optional, "Files, and folders of them."),
    attribute(
        "run_once",
        BOOL,
        Optional,
        "Run a Job with a TTL only once.",
    ),
    attribute("objects", LIST, Computed, "The members."),
    attribute(
        "removals",
        MAP,
        Computed,
        "What the plan deletes or recreates.",
    ),
];

/// The rest of `tfsafe_juju_cloud`.
pub const JUJU_CLOUD: &[Attribute] = &[
    attribute("name", STRING, Required, "The name of the cloud."),
    attribute(
        "controller",
        STRING,
        Optional,
        "Its name in the client store.",
    ),
    attribute(
        "kubeconfig_wo",
        STRING,
        WriteOnly,
        "The cluster's kubeconfig.",
    ),
    attribute("context", STRING, Optional, "The kubeconfig's context."),
    attribute("storage", STRING, Optional, "The storage class."),
    attribute("host_cloud", STRING, Optional, "What the cluster runs on."),
    attribute("region", STRING, Optional, "The region that it runs in."),
    attribute("rotate", STRING, Optional, "A new value rotates the token."),
    attribute("skip_storage", BOOL, Optional, "Set no storage class."),
    attribute(
        "skip_service_account",
        BOOL,
        Optional,
        "Upload your own credential.",
    ),
    attribute(
        "repair_models",
        BOOL,
        Optional,
        "Give models a missing class.",
    ),
    attribute(
        "inherit",
        LIST,
        Optional,
        "Defaults from the controller's cloud.",
    ),
    attribute("config", MAP, Optional, "Model defaults."),
    attribute("config_wo", MAP, WriteOnly, "Model defaults, never stored."),
    attribute(
        "controller_uuid",
        STRING,
        Computed,
        "The controller's UUID.",
    ),
    attribute("credential", STRING, Computed, "The credential's name."),
    attribute(
        "storage_class",
        STRING,
        Computed,
        "The class that models get.",
    ),
];
