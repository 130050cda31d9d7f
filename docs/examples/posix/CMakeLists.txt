cmake_minimum_required(VERSION 3.25)
project(Words LANGUAGES CXX)
include(${COFFER_RULES})

add_user_program(words words.cpp)
