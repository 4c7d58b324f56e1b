cmake_minimum_required(VERSION 3.22)
project(sycl_widgets LANGUAGES NONE)

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  message(FATAL_ERROR "sycl_widgets needs x86-64 Linux, the only platform that it has a SYCL runtime for.")
endif()

enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)

# Under build isolation sys.prefix is not where the wheel went, so ask its metadata.
execute_process(
  COMMAND "${Python_EXECUTABLE}" -c
    "import importlib.metadata as m; print(next(f.locate().resolve().parents[1] for f in m.files('intel-sycl-rt') if f.name == 'libsycl.so'))"
  OUTPUT_VARIABLE sycl_root OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

# Cython finds a .pxd by its package path, so show it src_native/ under that path.
set(native "${CMAKE_CURRENT_SOURCE_DIR}/src_native")
set(cython_root "${CMAKE_CURRENT_BINARY_DIR}/cython")
file(MAKE_DIRECTORY "${cython_root}/sycl_widgets")
file(CREATE_LINK "${native}" "${cython_root}/sycl_widgets/_native" SYMBOLIC)

# Each NAME.pyx is a module, built with shims/NAME.cpp if there is one. Those named sycl_* link
# the runtime, without an RPATH: the package preloads it from wherever it was installed.
set(CMAKE_SKIP_RPATH ON)
file(GLOB sources CONFIGURE_DEPENDS "${native}/*.pyx" "${native}/intel/*.pyx")
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${native}" OUTPUT_VARIABLE relative)
  set(generated "${CMAKE_CURRENT_BINARY_DIR}/${name}.cxx")
  add_custom_command(
    OUTPUT "${generated}"
    COMMAND Python::Interpreter -m cython -3 --cplus --depfile -I "${cython_root}"
      --module-name "sycl_widgets._native.${name}" -o "${generated}"
      "${cython_root}/sycl_widgets/_native/${relative}"
    DEPENDS "${source}"
    DEPFILE "${generated}.dep")
  file(GLOB shim CONFIGURE_DEPENDS "${native}/shims/${name}.cpp")
  python_add_library(${name} MODULE WITH_SOABI "${generated}" ${shim})
  target_include_directories(${name} PRIVATE "${native}/shims" "${native}/intel")
  target_include_directories(${name} SYSTEM PRIVATE "${sycl_root}/include")
  target_compile_options(${name} PRIVATE -O2)
  target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS})
  if(name MATCHES "^sycl_")
    target_compile_definitions(${name} PRIVATE SYCL_DISABLE_FSYCL_SYCLHPP_WARNING CL_TARGET_OPENCL_VERSION=300)
    target_link_libraries(${name} PRIVATE "${sycl_root}/lib/libsycl.so" "${sycl_root}/lib/libOpenCL.so")
  endif()
  install(TARGETS ${name} DESTINATION sycl_widgets/_native)
endforeach()

install(DIRECTORY "${native}/device/" DESTINATION sycl_widgets/_native/device)
# What sw.get_include() holds: the types of kernel cells, over a sw/requests.hpp that has no guards.
install(DIRECTORY "${native}/include/" DESTINATION sycl_widgets/_native/include)
foreach(name IN ITEMS random reducer view)
  install(FILES "${native}/device/sw/${name}.hpp" DESTINATION sycl_widgets/_native/include/sw)
endforeach()
install(DIRECTORY "${native}/intel/device/" DESTINATION sycl_widgets/_native/device/sw/intel)
