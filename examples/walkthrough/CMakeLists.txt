cmake_minimum_required(VERSION 3.19)
project(gestures C)
add_subdirectory("${KERNLET}" kernlet)

add_executable(app main.c)
target_compile_options(app PRIVATE -O2 -Wall -Wextra -Werror)
kernlet_add_model(app model.py:net)
