# A project of its own, which knows Rosenblatt only as an installed package.
cmake_minimum_required(VERSION 3.22)
project(outside LANGUAGES CXX)

# A project that asks for an earlier release still finds this one.
find_package(rosenblatt 0.1 REQUIRED)
add_executable(outside main.cpp)
target_link_libraries(outside PRIVATE rosenblatt::rosenblatt)
