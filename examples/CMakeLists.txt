cmake_minimum_required(VERSION 3.13)
project(examples C)

foreach(program heat image nbody)
  add_executable(${program} ${program}.c)
  target_link_libraries(${program} m)
endforeach()
