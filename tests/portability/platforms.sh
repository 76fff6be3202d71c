# The parts of `./dev portability`, which sources this file. What another platform needs is unpacked
# under build-portability, so that none of the host's packages is replaced.
platforms=$root/build-portability

# unpack FOLDER ARCHITECTURE PACKAGE... fetches Debian packages, with all that they depend on.
unpack() {
  local folder=$platforms/$1 state=$platforms/$1-apt package link
  [[ $(cat "$folder/packages" 2>/dev/null) != "${*:2}" ]] || return 0
  echo "dev: unpacking $2 packages into $folder" >&2
  rm -rf "$folder" "$state"
  mkdir -p "$folder" "$state"/{lists,archives}/partial
  touch "$state/status"
  local apt=(apt-get -o "Dir::State=$state" -o "Dir::State::status=$state/status"
    -o "Dir::Cache=$state" -o "APT::Architecture=$2" -o "APT::Architectures=$2"
    -o Debug::NoLocking=true)
  quietly "${apt[@]}" update
  quietly "${apt[@]}" install --yes --download-only --no-install-recommends "${@:3}"
  # The compiler has the C library's headers, and those of another version must not mix with them.
  rm -f "$state"/archives/libc6-dev_*
  for package in "$state"/archives/*.deb; do dpkg-deb --extract "$package" "$folder"; done
  # An absolute link would lead to the host's file.
  find "$folder" -lname '/*' | while read -r link; do
    ln -sfnr "$folder$(readlink "$link")" "$link"
  done
  rm -rf "$state"
  echo "${*:2}" >"$folder/packages"
}

# test_build FOLDER [EMULATOR...] runs the C++ tests, and compares models with those of ./build.
test_build() {
  build "$1"
  run_ctest "$1" --exclude-regex '^(install|package)$'
  build_command
  python3 tests/portability/same_bytes.py build/rosenblatt "${@:2}" "$1/rosenblatt"
}

# GCC's Release build for aarch64, run by qemu-user.
check_arm() {
  need g++-aarch64-linux-gnu qemu-user
  local sysroot=$platforms/arm-root package packages=(libstdc++6)
  for package in "${development[@]}"; do
    [[ $package != @(lib|zlib|nlohmann)* ]] || packages+=("$package")
  done
  unpack arm-root arm64 "${packages[@]}"
  PKG_CONFIG_SYSROOT_DIR=$sysroot PKG_CONFIG_LIBDIR=$sysroot/usr/lib/aarch64-linux-gnu/pkgconfig \
    configure build-portability/arm -DROSENBLATT_TESTS=ON -DCMAKE_SYSTEM_NAME=Linux \
    -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ \
    -DCMAKE_SYSROOT="$sysroot" -DCMAKE_FIND_ROOT_PATH_MODE_{PACKAGE,LIBRARY,INCLUDE}=ONLY \
    -DCMAKE_FIND_ROOT_PATH_MODE_PROGRAM=NEVER -DCMAKE_CXX_FLAGS=-Wno-psabi \
    -DCMAKE_CROSSCOMPILING_EMULATOR="qemu-aarch64;-cpu;neoverse-n1;-L;$sysroot"
  test_build build-portability/arm qemu-aarch64 -cpu neoverse-n1 -L "$sysroot"
}

llvm=$platforms/libcxx-root/usr/lib/llvm-19
libcxx_headers="-nostdinc++ -isystem $llvm/include/c++/v1"

need_libcxx() {
  need clang-19
  unpack libcxx-root amd64 libc++-19-dev libc++abi-19-dev
}

# Clang with libc++, the standard library of macOS.
check_libc++() {
  need_libcxx
  # Debian builds fmt and GoogleTest for libstdc++, so they are compiled here too.
  local gtest=$platforms/googletest clang=(-DCMAKE_CXX_COMPILER=clang++-19
    -DCMAKE_BUILD_TYPE=Quick -DCMAKE_CXX_FLAGS_QUICK=-O1 -DCMAKE_EXE_LINKER_FLAGS=-nostdlib++
    -DCMAKE_CXX_FLAGS="$libcxx_headers -DFMT_HEADER_ONLY"
    -DCMAKE_CXX_STANDARD_LIBRARIES="$llvm/lib/libc++.a $llvm/lib/libc++abi.a")
  quietly cmake -S /usr/src/googletest -B "$gtest" -G Ninja "${clang[@]}" \
    -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_FLAGS_QUICK=-O0 -DCMAKE_INSTALL_PREFIX="$gtest/prefix"
  build build-portability/googletest install
  configure build-portability/libcxx "${clang[@]}" -DROSENBLATT_TESTS=ON -DGTest_ROOT="$gtest/prefix"
  test_build build-portability/libcxx
}

# Compiles the library, the command and the bindings for Apple silicon. Nothing is linked or run.
check_macos() {
  need_libcxx
  need_python portability
  local folder=build-portability/macos zig python objects
  zig=$(python -c 'import ziglang; print(ziglang.__path__[0])')
  python=$(python -c 'import sysconfig; print(sysconfig.get_path("include"))')
  # Debian keeps two headers in a folder of the processor, along with Linux's own.
  local headers=$root/$folder/include processor=/usr/include/x86_64-linux-gnu
  mkdir -p "$headers"
  cp -upr "$python"/* "$processor/gmp.h" "$headers"
  [[ $python != /usr/include/* ]] || cp -p "$processor/${python##*/}/pyconfig.h" "$headers"
  configure "$folder" -DCMAKE_CXX_COMPILER=clang++-19 -DROSENBLATT_PYTHON=ON \
    -DPython_EXECUTABLE="$root/.venv/bin/python" -DCMAKE_BUILD_TYPE=Macos \
    -DCMAKE_CXX_FLAGS_MACOS="--target=arm64-apple-macos14 -nostdlibinc $libcxx_headers \
      -I$headers -idirafter $zig/lib/libc/include/any-macos-any -idirafter /usr/include"
  mapfile -t objects < <(ninja -C "$folder" -t targets all | grep -v nanobind | grep -oP '.*\.o(?=:)')
  build "$folder" -k 0 "${objects[@]}"
  echo "The sources compile for macOS."
}
