name: kernlet
build:
  cmake: .
  kconfig: zephyr/Kconfig
