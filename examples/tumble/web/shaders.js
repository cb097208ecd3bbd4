// How surfaces look. The water has no mesh: it is a tint on whatever lies below a height of 0.

export const Material = { PLAIN: 0, CRATE: 1, LAND: 2, STONE: 3 };

export const VERTEX = `#version 300 es
uniform mat4 view, model;
layout(location = 0) in vec3 corner;
out vec3 local, world;

void main() {
  local = corner;
  world = (model * vec4(corner, 1)).xyz;
  gl_Position = view * vec4(world, 1);
}`;

export const DEPTH_ONLY = `#version 300 es
void main() {}`;

export const SURFACE = `#version 300 es
precision highp float;
uniform highp sampler2DShadow shadows;
uniform mat4 sunView;
uniform vec3 colour, eye, toSun;
uniform int material;
uniform float time;
in vec3 local, world;
out vec4 pixel;

// Planks in a frame, with a brace across them.
float crate() {
  vec3 size = abs(local);
  vec2 face = size.x > max(size.y, size.z) ? local.zy : size.y > size.z ? local.xz : local.xy;
  float inside = min(0.37 - max(abs(face.x), abs(face.y)), abs(face.x - face.y) * 0.7 - 0.06);
  float planks = 0.76 + 0.08 * smoothstep(0.0, 0.15, abs(fract(face.y * 4.0) - 0.5));
  return mix(1.0, planks * mix(0.7, 1.0, smoothstep(0.0, 0.05, inside)), smoothstep(-0.01, 0.01, inside));
}

vec3 paint(vec3 normal) {
  if (material == ${Material.CRATE}) return colour * crate();
  if (material == ${Material.STONE}) return colour * (0.85 + 0.15 * smoothstep(0.0, 0.1, abs(fract(world.y * 1.6) - 0.5)));
  if (material != ${Material.LAND}) return colour;
  vec3 grass = colour + vec3(0.14, 0.08, 0.0) * (world.y - 1.4) + 0.12 * normal.z;
  return mix(vec3(0.9, 0.8, 0.62), grass, smoothstep(0.72, 0.8, world.y));
}

float sunlight(vec3 normal) {
  // Looking from a little above the surface keeps it out of its own shadow.
  vec3 at = (sunView * vec4(world + normal * 0.08, 1)).xyz * 0.5 + 0.5;
  if (any(greaterThan(abs(at - 0.5), vec3(0.5)))) return 1.0;
  vec3 blur = vec3(0.5, -0.5, 0) / float(textureSize(shadows, 0).x);
  return (texture(shadows, at + blur.xxz) + texture(shadows, at + blur.xyz) +
    texture(shadows, at + blur.yxz) + texture(shadows, at + blur.yyz)) / 4.0;
}

vec3 underwater(vec3 seen) {
  vec2 surface = mix(eye, world, eye.y / (eye.y - world.y)).xz;
  float wave = sin(surface.x * 0.7 + time + 2.0 * sin(surface.y * 0.5)) * sin(surface.y * 1.9 - time + sin(surface.x));
  vec3 water = mix(vec3(0.25, 0.85, 0.82), vec3(0.1, 0.56, 0.8), smoothstep(0.3, 2.8, -world.y));
  seen = mix(seen, water, 0.4 + 0.6 * smoothstep(0.0, 2.2, -world.y)) + 0.09 * smoothstep(0.7, 0.85, wave);
  float foam = 1.0 - smoothstep(0.1, 0.14, -world.y + 0.06 * wave);
  return mix(seen, vec3(1), foam * 0.85);
}

void main() {
  vec3 normal = normalize(cross(dFdx(world), dFdy(world)));
  vec3 sky = vec3(0.56, 0.6, 0.7) + 0.08 * normal.y;
  vec3 seen = paint(normal) * (sky + vec3(0.56, 0.5, 0.34) * max(dot(normal, toSun), 0.0) * sunlight(normal));
  if (world.y < 0.0) seen = underwater(seen);
  pixel = vec4(min(seen, 1.0), 1) * (1.0 - smoothstep(35.0, 220.0, distance(eye, world)));
}`;
