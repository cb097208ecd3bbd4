//! A map's objects as entities. Each is made once, and again only when the designer changes it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tickhost_maps::{Level, Object, Point, Properties, Property};
use tickhost_schema::{EntityId, ErrorCode, FieldId, Kind, KindId, Result, SessionId, Type, Value};
use xxhash_rust::xxh3::Xxh3;

use crate::World;
use crate::config::within;
use crate::world::brief;

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Spawned {
    /// It may be long gone.
    pub entity: EntityId,
    /// Of the object. It has 53 bits, since many tools round larger numbers.
    hash: u64,
    pub persistent: bool,
}

type Objects = BTreeMap<String, Spawned>;

/// A small map and a small schema can together stand for a great many values.
struct Work {
    bytes: usize,
    limit: usize,
}

impl Work {
    fn spend(&mut self, values: usize) -> Result<()> {
        self.bytes += values * size_of::<Value>();
        within(self.bytes, self.limit, "max_tick_bytes")
    }
}

fn parts_of(ty: &Type) -> usize {
    if let Type::Struct(members) = ty { members.iter().map(|member| parts_of(&member.ty)).sum() } else { 1 }
}

impl World {
    /// A name that is no longer a kind's gives no entities.
    pub(super) fn spawn_objects(
        &mut self,
        levels: &[&Level],
        kinds: &[String],
        old: Option<&Objects>,
    ) -> Result<Objects> {
        let (schema, mut classes) = (self.schema.clone(), BTreeMap::new());
        for (id, kind) in (0..).map(KindId).zip(&schema.kinds) {
            let names = || kind.was.iter().chain([&kind.name]);
            if names().any(|name| kinds.contains(name)) {
                classes.extend(names().map(|name| (loosely(name), (id, kind))));
            }
        }
        let all = levels.iter().flat_map(|level| &level.layers).flat_map(|layer| &layer.objects);
        let all = all.take(if classes.is_empty() { 0 } else { usize::MAX });
        let wanted: Vec<_> =
            all.filter_map(|object| Some((object, *classes.get(&loosely(&object.class))?))).collect();
        within(wanted.len(), self.limits.max_entities, "max_entities")?;

        let mut objects: Objects = (wanted.iter())
            .map(|(object, (_, kind))| {
                let hash = hash_of(object);
                let same = old.and_then(|old| old.get(&object.id)).filter(|old| old.hash == hash);
                let entity = same.map_or(EntityId::NONE, |old| old.entity);
                (object.id.clone(), Spawned { entity, hash, persistent: kind.persistent })
            })
            .collect();
        renew_referrers(wanted.iter().map(|(object, _)| *object), &mut objects);
        for (id, old) in old.into_iter().flatten() {
            if objects.get(id).is_none_or(|new| new.entity != old.entity) {
                _ = self.delete(old.entity);
            }
        }

        let (mut fresh, mut work) = (Vec::new(), Work { bytes: 0, limit: self.limits.max_tick_bytes });
        for (object, kind) in wanted {
            if let Some(spawned) = objects.get_mut(&object.id).filter(|it| it.entity == EntityId::NONE) {
                spawned.entity = self.reserve_id()?;
                fresh.push((spawned.entity, object, kind));
            }
        }
        for (id, object, (kind_id, kind)) in fresh {
            let created = fields_of(object, kind, &objects, &mut work)
                .and_then(|fields| self.create_with_id(id, kind_id, SessionId::NONE, &fields));
            created.map_err(|error| {
                error.at(format_args!("the {} with id {:?}", kind.name, brief(&object.id)))
            })?;
        }
        Ok(objects)
    }
}

/// What refers to an object that is made anew is made anew too, or it would keep a dead id.
fn renew_referrers<'a>(all: impl Iterator<Item = &'a Object>, objects: &mut Objects) {
    fn visit<'a>(property: &'a Property, found: &mut impl FnMut(&'a str)) {
        match property {
            Property::Object(id) => found(id),
            Property::List(items) => items.iter().for_each(|item| visit(item, found)),
            Property::Members(members) => members.values().for_each(|member| visit(member, found)),
            _ => {}
        }
    }
    let (mut references, mut new) = (BTreeSet::new(), Vec::new());
    for object in all {
        let id = object.id.as_str();
        object
            .properties
            .values()
            .for_each(|it| visit(it, &mut |target| _ = references.insert((target, id))));
        new.extend(objects.get(id).filter(|it| it.entity == EntityId::NONE).map(|_| id));
    }
    while let Some(target) = new.pop() {
        for (_, referrer) in references.range((target, "")..).take_while(|it| it.0 == target) {
            if objects.get_mut(*referrer).is_some_and(|it| std::mem::take(&mut it.entity) != EntityId::NONE) {
                new.push(referrer);
            }
        }
    }
}

/// Editors and languages differ in how they write a name, so `MaxHealth` is `max_health`.
fn loosely(name: &str) -> String {
    name.chars().take(200).filter(|c| !matches!(c, '_' | '-' | ' ')).map(|c| c.to_ascii_lowercase()).collect()
}

fn by_loose_name(properties: &Properties) -> BTreeMap<String, &Property> {
    properties.iter().map(|(name, property)| (loosely(name), property)).collect()
}

fn fields_of(
    object: &Object,
    kind: &Kind,
    objects: &Objects,
    work: &mut Work,
) -> Result<Vec<(FieldId, Value)>> {
    let (properties, shape) = (by_loose_name(&object.properties), &object.shape);
    let mut fields = Vec::new();
    for (id, field) in (0..).map(FieldId).zip(&kind.fields) {
        work.spend(1 + field.was.len())?;
        let is = |role: &Option<String>| role.as_ref() == Some(&field.name);
        let given =
            [&field.name].into_iter().chain(&field.was).find_map(|name| properties.get(&loosely(name)));
        let value = match (given, field.name.as_str(), &field.ty) {
            (_, _, ty) if is(&kind.position) => place(shape.centre, ty),
            (Some(given), _, ty) => {
                convert(given, ty, objects, work).map_err(|error| error.at(&field.name))?
            }
            (None, _, Type::F32) if is(&kind.rotation) => shape.rotation.into(),
            (None, "size", Type::Vec2) => shape.size.into(),
            (None, "name", Type::String) if !object.name.is_empty() => object.name.as_str().into(),
            (None, "points", Type::List(inner)) if matches!(**inner, Type::Vec2 | Type::Vec3) => {
                Value::List(shape.points.iter().map(|point| place(*point, inner)).collect())
            }
            _ => continue,
        };
        fields.push((id, value));
    }
    Ok(fields)
}

/// In 3D a map lies on the ground.
fn place([x, y]: Point, ty: &Type) -> Value {
    if *ty == Type::Vec3 { [x, 0.0, y].into() } else { [x, y].into() }
}

fn convert(property: &Property, ty: &Type, objects: &Objects, work: &mut Work) -> Result<Value> {
    let wrong = || {
        let shown = format!("{property:?}");
        ErrorCode::WRONG_TYPE.because(format!("the map has {}, and the game needs {ty}", brief(&shown)))
    };
    work.spend(1)?;
    Ok(match (property, ty) {
        (_, Type::Option(inner)) => Value::Option(Some(convert(property, inner, objects, work)?.into())),
        (Property::Bool(truth), Type::Bool) => Value::Bool(*truth),
        (Property::Int(n), Type::F32 | Type::F64) => Value::Float(*n as f64),
        (Property::Float(x), Type::F32 | Type::F64) => Value::Float(*x),
        (Property::Object(id), Type::Entity) => objects.get(id).map_or(EntityId::NONE, |it| it.entity).into(),
        (_, Type::Entity) => return Err(wrong()),
        (Property::Int(n), _) if ty.range().is_some() => Value::Signed(*n),
        (Property::Float(x), _) if ty.range().is_some() && x.fract() == 0.0 => Value::Signed(*x as i64),
        (Property::Text(text) | Property::Object(text), Type::String) => text.as_str().into(),
        (Property::Text(text), Type::Enum(cases)) => {
            work.spend(cases.len())?;
            let name = loosely(text);
            Value::Unsigned(cases.iter().position(|case| loosely(case) == name).ok_or_else(wrong)? as u64)
        }
        (Property::Point(point), Type::Vec2 | Type::Vec3) => place(*point, ty),
        (Property::List(items), Type::List(inner)) => {
            Value::List(items.iter().map(|item| convert(item, inner, objects, work)).collect::<Result<_>>()?)
        }
        (Property::Members(given), Type::Struct(members)) => {
            let given = by_loose_name(given);
            let values = members.iter().map(|member| match given.get(&loosely(&member.name)) {
                Some(given) => {
                    convert(given, &member.ty, objects, work).map_err(|error| error.at(&member.name))
                }
                None => work.spend(parts_of(&member.ty)).map(|()| member.ty.zero()),
            });
            Value::Struct(values.collect::<Result<_>>()?)
        }
        _ => return Err(wrong()),
    })
}

/// Saves hold it, so it must stay the same from release to release.
fn hash_of(object: &Object) -> u64 {
    fn text(hasher: &mut Xxh3, tag: u8, text: &str) {
        hasher.update(&[tag]);
        hasher.update(&(text.len() as u64).to_le_bytes());
        hasher.update(text.as_bytes());
    }
    fn members(hasher: &mut Xxh3, members: &Properties) {
        for (name, member) in members {
            text(hasher, b'm', name);
            value(hasher, member);
        }
        hasher.update(b"}");
    }
    fn value(hasher: &mut Xxh3, property: &Property) {
        match property {
            Property::Bool(truth) => hasher.update(&[u8::from(*truth)]),
            Property::Int(n) => hasher.update(&n.to_le_bytes()),
            Property::Float(x) => hasher.update(&x.to_le_bytes()),
            Property::Text(words) | Property::Object(words) => text(hasher, b't', words),
            Property::Point(point) => hasher.update(point.map(f32::to_le_bytes).as_flattened()),
            Property::List(items) => items.iter().for_each(|item| value(hasher, item)),
            Property::Members(inner) => members(hasher, inner),
            _ => {}
        }
    }
    let (mut hasher, shape) = (Xxh3::new(), &object.shape);
    [&object.class, &object.name].into_iter().for_each(|name| text(&mut hasher, b'n', name));
    for point in [shape.centre, shape.size, [shape.rotation, 0.0]].iter().chain(&shape.points) {
        value(&mut hasher, &Property::Point(*point));
    }
    members(&mut hasher, &object.properties);
    hasher.digest() >> 11
}
