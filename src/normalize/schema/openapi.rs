//! Compiles the two sources of schemas: the server's OpenAPI v3 documents, and CRDs.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use serde_json::{Value, json};
use smol_str::SmolStr;

use super::types::{Merge, Schemas, Shape, Slot, Type};
use super::unpublished;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Definition {
    #[serde(rename = "$ref")]
    reference: Option<String>,
    all_of: Vec<Definition>,
    r#type: SmolStr,
    format: SmolStr,
    default: Option<Value>,
    nullable: bool,
    properties: BTreeMap<SmolStr, Definition>,
    additional_properties: Option<Additional>,
    items: Option<Box<Definition>>,
    #[serde(rename = "x-kubernetes-group-version-kind")]
    kinds: Vec<KindName>,
    #[serde(rename = "x-kubernetes-int-or-string")]
    int_or_string: bool,
    #[serde(rename = "x-kubernetes-preserve-unknown-fields")]
    preserve_unknown_fields: bool,
    #[serde(rename = "x-kubernetes-embedded-resource")]
    embedded_resource: bool,
    #[serde(rename = "x-kubernetes-map-type")]
    map_type: Option<SmolStr>,
    #[serde(rename = "x-kubernetes-list-type")]
    list_type: Option<SmolStr>,
    #[serde(rename = "x-kubernetes-list-map-keys")]
    list_map_keys: Vec<SmolStr>,
    #[serde(rename = "x-kubernetes-patch-strategy")]
    patch_strategy: SmolStr,
    #[serde(rename = "x-kubernetes-patch-merge-key")]
    patch_merge_key: Option<SmolStr>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Additional {
    Allowed(bool),
    Typed(Box<Definition>),
}

#[derive(Deserialize)]
struct KindName {
    group: String,
    version: String,
    kind: String,
}

#[derive(Deserialize)]
struct Document {
    components: Components,
}

#[derive(Deserialize)]
struct Components {
    #[serde(default)]
    schemas: BTreeMap<String, Definition>,
}

const OBJECT_META: &str = "io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta";

impl Schemas {
    /// Compiles the kinds of one API version from the server's document.
    pub fn from_openapi(document: &[u8], group: &str, version: &str) -> serde_json::Result<Self> {
        let named = serde_json::from_slice::<Document>(document)?
            .components
            .schemas;
        let mut compiler = Compiler::new(&named);
        for (name, definition) in &named {
            for served in definition
                .kinds
                .iter()
                .filter(|served| served.group == group && served.version == version)
            {
                compiler.add_kind(&served.kind, name);
            }
        }
        Ok(compiler.schemas)
    }

    /// From one version's `openAPIV3Schema`.
    pub fn from_crd(kind: &str, schema: &Value) -> serde_json::Result<Self> {
        let named = BTreeMap::from([
            (kind.to_owned(), Definition::deserialize(schema)?),
            (
                OBJECT_META.to_owned(),
                Definition::deserialize(object_meta())?,
            ),
        ]);
        let mut compiler = Compiler::new(&named);
        compiler.add_kind(kind, kind);
        Ok(compiler.schemas)
    }
}

/// The declarable part of `metadata`, which a CRD leaves unsaid.
fn object_meta() -> Value {
    let (text, flag) = (json!({"type": "string"}), json!({"type": "boolean"}));
    let texts = json!({"type": "object", "additionalProperties": text});
    let owner = json!({"type": "object", "x-kubernetes-map-type": "atomic", "properties": {
        "apiVersion": text, "kind": text, "name": text, "uid": text, "controller": flag, "blockOwnerDeletion": flag,
    }});
    json!({"type": "object", "properties": {
        "name": text, "generateName": text, "namespace": text, "labels": texts, "annotations": texts,
        "finalizers": {"type": "array", "items": text, "x-kubernetes-list-type": "set"},
        "ownerReferences":
            {"type": "array", "items": owner, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["uid"]},
    }})
}

struct Compiler<'d> {
    named: &'d BTreeMap<String, Definition>,
    indices: HashMap<&'d str, usize>,
    /// Named types that have an index and no shape yet. A queue, so that no chain of
    /// references recurses.
    pending: Vec<(usize, &'d str, &'d Definition)>,
    schemas: Schemas,
}

impl<'d> Compiler<'d> {
    fn new(named: &'d BTreeMap<String, Definition>) -> Self {
        Self {
            named,
            indices: HashMap::new(),
            pending: Vec::new(),
            schemas: Schemas::default(),
        }
    }

    fn add_kind(&mut self, kind: &str, name: &str) {
        let slot = self.reference(name);
        self.schemas.kinds.insert(kind.into(), slot);
        while let Some((index, name, definition)) = self.pending.pop() {
            let is_resource = !is_built_in(name) && (name == kind || !definition.kinds.is_empty());
            let shape = match name.strip_prefix("io.k8s.apimachinery.pkg.") {
                Some("api.resource.Quantity") => Shape::Quantity,
                Some("apis.meta.v1.Time" | "apis.meta.v1.MicroTime") => Shape::Time,
                Some("runtime.RawExtension" | "apis.meta.v1.FieldsV1") => Shape::Any,
                _ => self.shape(definition, name, is_resource),
            };
            if let Some(reserved) = self.schemas.types.get_mut(index) {
                reserved.shape = shape;
            }
        }
    }

    fn reference(&mut self, name: &str) -> Slot {
        let Some((name, definition)) = self.named.get_key_value(name) else {
            return Slot::default();
        };
        let index = self.indices.get(name.as_str()).copied().unwrap_or_else(|| {
            let index = self.add_type(Shape::Any, name);
            self.indices.insert(name, index);
            self.pending.push((index, name, definition));
            index
        });
        Slot {
            index: Some(index),
            ..Slot::default()
        }
    }

    fn add_type(&mut self, shape: Shape, within: &str) -> usize {
        self.schemas.types.push(Type {
            shape,
            built_in: is_built_in(within),
        });
        self.schemas.types.len() - 1
    }

    fn slot(&mut self, definition: &Definition, within: &str) -> Slot {
        let reference = definition
            .reference
            .as_ref()
            .or_else(|| definition.all_of.first()?.reference.as_ref());
        let index = match reference {
            Some(reference) => {
                self.reference(reference.trim_start_matches("#/components/schemas/"))
                    .index
            }
            None => {
                let shape = self.shape(definition, within, definition.embedded_resource);
                Some(self.add_type(shape, within))
            }
        };
        let atomic = definition
            .map_type
            .as_ref()
            .map(|marker| marker == "atomic");
        Slot {
            index,
            atomic,
            default: definition.default.clone(),
            nullable: definition.nullable,
        }
    }

    fn shape(&mut self, definition: &Definition, within: &str, is_resource: bool) -> Shape {
        match (definition.r#type.as_str(), definition.format.as_str()) {
            (_, "int-or-string") => Shape::IntOrText,
            _ if definition.int_or_string => Shape::IntOrText,
            ("string", "byte") => Shape::Bytes,
            ("string", _) => Shape::Text,
            ("integer", _) => Shape::Integer,
            ("number", _) => Shape::Number,
            ("boolean", _) => Shape::Boolean,
            ("array", _) => {
                let items = definition
                    .items
                    .as_ref()
                    .map(|items| self.slot(items, within))
                    .unwrap_or_default();
                Shape::List {
                    items,
                    merge: merge_of(definition),
                }
            }
            (name, _) if name == "object" || is_resource => {
                self.object(definition, within, is_resource)
            }
            _ => Shape::Any,
        }
    }

    fn object(&mut self, definition: &Definition, within: &str, is_resource: bool) -> Shape {
        let mut fields = BTreeMap::new();
        for (name, property) in &definition.properties {
            let mut slot = self.slot(property, within);
            if let Some(default) = unpublished::default(within, name) {
                slot.default = Some(default);
            }
            if unpublished::is_unordered(within, name)
                && let Some(Type {
                    shape: Shape::List { merge, .. },
                    ..
                }) = self.schemas.types.last_mut()
            {
                *merge = Merge::Unordered;
            }
            fields.insert(name.clone(), slot);
        }
        if is_resource {
            fields.extend(["apiVersion", "kind"].map(|name| (name.into(), Slot::default())));
            fields.insert("metadata".into(), self.reference(OBJECT_META));
        }
        let others = match &definition.additional_properties {
            Some(Additional::Typed(values)) => Some(self.slot(values, within)),
            Some(Additional::Allowed(true)) => Some(Slot::default()),
            _ => definition.preserve_unknown_fields.then(Slot::default),
        };
        Shape::Object {
            fields,
            others,
            atomic: definition.map_type.as_deref() == Some("atomic"),
        }
    }
}

fn merge_of(list: &Definition) -> Merge {
    match (list.list_type.as_deref(), &list.patch_merge_key) {
        (Some("map"), _) => {
            let mut keys = list.list_map_keys.clone();
            keys.sort();
            Merge::Keyed(keys)
        }
        (Some("set"), _) => Merge::Set,
        // Older servers describe many lists only by their patch strategy.
        (None, Some(key)) if list.patch_strategy.contains("merge") => {
            Merge::Keyed(vec![key.clone()])
        }
        (None, None) if list.patch_strategy.contains("merge") => Merge::Set,
        _ => Merge::Atomic,
    }
}

/// A custom resource's schema is named after its reversed group, so `io.k8s.` alone
/// would not tell.
fn is_built_in(name: &str) -> bool {
    let packages = [
        "api.",
        "apimachinery.",
        "apiextensions-apiserver.",
        "kube-aggregator.",
    ];
    name.strip_prefix("io.k8s.")
        .is_some_and(|rest| packages.iter().any(|package| rest.starts_with(package)))
}
