include(../cmake/Protocols.cmake)
include(../cmake/Seal.cmake)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
find_package(Threads REQUIRED)
find_package(yaml-cpp REQUIRED)
find_library(SODIUM_LIBRARY sodium REQUIRED)
if(NOT TARGET yaml-cpp::yaml-cpp) # before 0.8
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

# A layer is a folder, and uses only the layers that it names.
function(psilab_layer name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(psilab_${name} STATIC ${sources})
  target_include_directories(psilab_${name} PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(psilab_${name} PUBLIC ${ARGN})
endfunction()

psilab_layer(core OpenSSL::Crypto Threads::Threads ${SODIUM_LIBRARY})
psilab_layer(transport psilab_core)
psilab_layer(hashing psilab_core)
psilab_layer(fhe psilab_core SEAL::seal)
add_subdirectory(lab)
add_subdirectory(protocols)
psilab_layer(app psilab_fhe psilab_transport psilab_lab nlohmann_json::nlohmann_json yaml-cpp::yaml-cpp)
target_compile_definitions(psilab_app PRIVATE PSILAB_VERSION="${PROJECT_VERSION}"
                           PSILAB_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")

add_library(psilab_main OBJECT app/main.cpp)
target_link_libraries(psilab_main PUBLIC psilab_app PRIVATE CLI11::CLI11)

psilab_registry(psilab_registry)
add_executable(psilab-engine)
target_link_libraries(psilab-engine PRIVATE psilab_main psilab_registry)
install(TARGETS psilab-engine DESTINATION "${PSILAB_BIN_DIR}")
