//! Laws of the core, tried on seeded random values.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::quantity::Quantity;
use super::*;
use crate::change::Subject;

fn schemas() -> Schemas {
    let text = json!({"type": "string"});
    let port = json!({"type": "object", "properties": {
        "port": {"type": "integer"}, "protocol": {"type": "string", "default": "TCP"}, "name": text,
    }});
    let document = json!({"components": {"schemas": {
        "io.k8s.apimachinery.pkg.api.resource.Quantity": {},
        "io.k8s.api.core.v1.Secret": {
            "type": "object",
            "x-kubernetes-group-version-kind": [{"group": "", "version": "v1", "kind": "Secret"}],
            "properties": {
                "count": {"type": "integer"},
                "flag": {"type": "boolean"},
                "size": {"$ref": "#/components/schemas/io.k8s.apimachinery.pkg.api.resource.Quantity"},
                "free": {},
                "data": {"type": "object", "additionalProperties": {"type": "string", "format": "byte"}},
                "stringData": {"type": "object", "additionalProperties": text},
                "args": {"type": "array", "items": text},
                "ports": {"type": "array", "items": port,
                    "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["port", "protocol"]},
            },
        },
    }}});
    Schemas::from_openapi(document.to_string().as_bytes(), "", "v1").unwrap()
}

fn scalar() -> impl Strategy<Value = Value> {
    let samples = json!([
        null, true, false, 0, 1, 2, 0.5, "", "1", "true", "1000m", "500m", "YQ==", "a"
    ]);
    prop::sample::select(samples.as_array().unwrap().clone())
}

fn map_of(values: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    prop::collection::btree_map("[ab]", values, 0..3).prop_map(|map| json!(map))
}

fn list_of(values: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    prop::collection::vec(values, 0..3).prop_map(Value::from)
}

fn manifest() -> impl Strategy<Value = Value> {
    let free = scalar().prop_recursive(3, 8, 2, |inner| {
        prop_oneof![map_of(inner.clone()), list_of(inner)]
    });
    let ports = (Just(vec![1, 2, 3]).prop_shuffle(), 0..4usize, scalar()).prop_map(
        |(ports, count, name)| {
            ports
                .iter()
                .take(count)
                .map(|port| json!({"port": port, "name": name}))
                .collect::<Value>()
        },
    );
    (scalar(), scalar(), scalar(), free, map_of(scalar()), list_of(scalar()), ports).prop_map(
        |(count, flag, size, free, texts, args, ports)| {
            json!({"count": count, "flag": flag, "size": size, "free": free, "stringData": texts, "args": args, "ports": ports})
        },
    )
}

fn normalized(manifest: &Value, schemas: &Schemas) -> (Value, usize) {
    let subject = Subject::new("", "Secret", None, "a");
    let (value, faults) = normalize(&manifest.into(), &subject, schemas.of("Secret"), false);
    (value, faults.len())
}

fn step() -> impl Strategy<Value = Step> {
    let literal = || {
        prop_oneof![
            scalar(),
            any::<String>().prop_map(Value::from),
            list_of(scalar())
        ]
    };
    prop_oneof![
        any::<String>().prop_map(|name| Step::field(&name)),
        "[a-z0-9]{1,3}".prop_map(|name| Step::field(&name)),
        any::<usize>().prop_map(Step::Index),
        literal().prop_map(|value| Step::Member((&value).into())),
        prop::collection::btree_map("[a-z0-9.]{0,3}", literal(), 1..3).prop_map(|keys| Step::Key(
            keys.iter()
                .map(|(name, value)| (name.into(), value.into()))
                .collect()
        )),
        Just(Step::Any),
    ]
}

/// A quantity's text, and its value in billionths by plain integer arithmetic.
fn quantity() -> impl Strategy<Value = (String, u128)> {
    const GIGA: u128 = 1_000_000_000;
    let suffixes = vec![
        ("m", GIGA / 1000),
        ("", GIGA),
        ("k", GIGA * 1000),
        ("e3", GIGA * 1000),
        ("Ki", GIGA << 10),
        ("Mi", GIGA << 20),
    ];
    let thousandths = prop::sample::select(vec![
        0u128, 1, 500, 1000, 1024, 512_000, 1_000_000, 1_024_000,
    ]);
    (thousandths, prop::sample::select(suffixes)).prop_map(|(amount, (suffix, scale))| {
        (
            format!("{}.{:03}{suffix}", amount / 1000, amount % 1000),
            amount * scale / 1000,
        )
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), cases: 512, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn normalizing_twice_equals_normalizing_once(manifest in manifest()) {
        let schemas = schemas();
        let (once, _) = normalized(&manifest, &schemas);
        prop_assert_eq!(normalized(&once, &schemas), (once, 0));
    }

    #[test]
    fn equality_is_symmetric(a in manifest(), b in manifest()) {
        let schemas = schemas();
        let (a, b) = (normalized(&a, &schemas).0, normalized(&b, &schemas).0);
        let paths = |x, y| diff(x, y, schemas.of("Secret")).into_iter().map(|difference| difference.path).collect::<std::collections::BTreeSet<_>>();
        prop_assert_eq!(paths(&a, &b), paths(&b, &a));
    }

    #[test]
    fn a_merge_makes_the_manifest_true(live in manifest(), declared in manifest()) {
        let schemas = schemas();
        let (mut live, declared) = (normalized(&live, &schemas).0, normalized(&declared, &schemas).0);
        merge(&mut live, &declared, schemas.of("Secret"));
        let left = compare(&declared, &live, schemas.of("Secret"));
        prop_assert!(left.is_empty(), "{left:?}");
    }

    #[test]
    fn quantities_are_equal_exactly_when_their_values_are((a, exact_a) in quantity(), (b, exact_b) in quantity()) {
        prop_assert_eq!(Quantity::parse(&a).unwrap() == Quantity::parse(&b).unwrap(), exact_a == exact_b);
    }

    #[test]
    fn a_printed_path_parses_back(steps in prop::collection::vec(step(), 1..5)) {
        let path = Path(steps);
        prop_assert_eq!(path.to_string().parse::<Path>(), Ok(path));
    }
}
