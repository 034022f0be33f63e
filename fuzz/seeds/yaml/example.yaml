---
base: &base {a: 1, b: [x, "y"]}
more:
  <<: *base
  c: |
    text
  d: !!str 0x1f
  e:
    - ~
    - 2T
