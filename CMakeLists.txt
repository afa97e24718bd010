# Builds creak::creak for FetchContent and add_subdirectory. The sources are those that the Makefile finds, and the flags
# and libraries are read from it. The tool, URLs and Python are built by make alone.
cmake_minimum_required(VERSION 3.18)
file(STRINGS include/creak/base.h version REGEX "^#define CREAK_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(creak VERSION ${version} LANGUAGES C)

file(STRINGS Makefile settings REGEX "^(ABI|REQUIRED_[A-Z]+|OPTIONAL_PARTS|[A-Z0-9]+_(PACKAGE|LIBS)) := ")
foreach(setting IN LISTS settings)
    string(REGEX MATCH "^([A-Z0-9_]+) := (.*)" setting "${setting}")
    separate_arguments(${CMAKE_MATCH_1} UNIX_COMMAND "${CMAKE_MATCH_2}")
endforeach()

file(GLOB_RECURSE sources RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS src/*.c)
list(FILTER sources EXCLUDE REGEX "^src/(cli|remote)/")
# Shared, since only then do its inner names stay out of the program's way.
add_library(creak SHARED ${sources})
add_library(creak::creak ALIAS creak)
set_target_properties(creak PROPERTIES VERSION ${version} SOVERSION ${ABI})
target_include_directories(creak PUBLIC include PRIVATE src)
target_compile_options(creak PRIVATE ${REQUIRED_CFLAGS} $<$<CONFIG:>:-O2>)

find_package(PkgConfig REQUIRED)
set(libraries ${REQUIRED_LIBS})
foreach(part IN LISTS OPTIONAL_PARTS)
    pkg_check_modules(creak_${part} QUIET ${${part}_PACKAGE})
    option(CREAK_WITH_${part} "Build with ${${part}_PACKAGE}" ${creak_${part}_FOUND})
    target_compile_definitions(creak PRIVATE CREAK_WITH_${part}=$<BOOL:${CREAK_WITH_${part}}>)
    if(CREAK_WITH_${part})
        list(APPEND libraries ${${part}_LIBS})
    endif()
endforeach()

# Homebrew and FreeBSD keep all packages under one prefix, which the compiler does not search.
find_path(CREAK_PACKAGES include/isa-l.h PATHS ${CMAKE_SYSTEM_PREFIX_PATH} ${CMAKE_PREFIX_PATH})
if(CREAK_PACKAGES)
    target_include_directories(creak SYSTEM PRIVATE ${CREAK_PACKAGES}/include)
    target_link_directories(creak PRIVATE ${CREAK_PACKAGES}/lib)
endif()
target_link_libraries(creak PRIVATE ${libraries} -pthread)
